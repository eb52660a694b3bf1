package controls

import (
	"cmp"
	"context"
	"strings"

	"github.com/surehand-dev/surehand/runner/control"
	"github.com/surehand-dev/surehand/runner/internal/gate"
)

// watchConnections settles which rules will judge a command's connections. A `when` cannot be measured while it runs.
func (e *Engine) watchConnections(ctx context.Context, call gate.Call) error {
	e.remote = nil
	if e.Hooked || call.Name != "bash" {
		return nil
	}
	return e.each(ctx, func(r rule) bool { return r.CoversConnection("") != "" }, func(r rule) error {
		e.remote = append(e.remote, r)
		return nil
	})
}

// Connecting judges a running command's connection to an effect host.
func (e *Engine) Connecting(host string, approved bool) (block, ask string) {
	defer e.save()
	var out outcome
	for _, r := range e.remote {
		verdict := control.Verdict{Decision: cmp.Or(control.Decision(r.Verdict), control.Block), Reason: r.CoversConnection(host)}
		if verdict.Decision == control.Block || !approved {
			e.weigh(&out, r, control.Event{Hook: beforeTool}, verdict, "")
		}
	}
	if len(out.blocks) > 0 {
		return strings.Join(out.blocks, "; "), ""
	}
	return "", e.asked(out, "")
}
