package gate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/result"
)

// vetReply returns the reply as it may be published, or a reason for the model to read.
func (g *Gate) vetReply(reply result.Reply) (result.Reply, error) {
	reply.Text = g.parts.Redact.Replace(reply.Text)
	switch {
	case len(g.policy.Threads) == 0:
		return reply, errors.New("this request has no review threads")
	case !slices.Contains(g.policy.Threads, reply.Thread):
		return reply, fmt.Errorf("there is no thread %.60q, only %.1000s", reply.Thread, strings.Join(g.policy.Threads, ", "))
	case len(g.journal.RepliesBut(reply.Thread)) >= result.MaxReplies:
		return reply, fmt.Errorf("at most %d threads can get a reply; answer the rest in your closing message", result.MaxReplies)
	}
	return reply, reply.Check()
}
