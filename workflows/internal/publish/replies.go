package publish

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows/internal/github"
	"github.com/surehand-dev/surehand/workflows/internal/record"
	"github.com/surehand-dev/surehand/workflows/internal/status"
)

// answerThreads replies in each thread that the finished request dealt with. Only threads that admit showed the
// agent can get a reply, whatever the run job names.
func (p *publication) answerThreads(ctx context.Context) {
	asking := p.task.Legs.RequestLeg()
	if asking == nil || !p.delivered || p.report.Ended != result.Clean {
		return
	}
	var replies []github.Reply
	for _, thread := range asking.Request.Threads {
		if body := p.replyTo(thread); body != "" {
			replies = append(replies, github.Reply{Thread: thread.ID, Body: body,
				Marker: fmt.Sprintf("surehand reply %s %d %d", p.task.ID, asking.Number, thread.ID)})
		}
	}
	if len(replies) == 0 {
		return
	}
	if err := p.repo.API.ReplyOnce(ctx, p.task.PullRequest.Number, replies, asking.Started); err != nil {
		p.problem("The work was delivered, but not every review thread got its reply: %v. Re-run the publish job.", err)
	}
}

// replyTo is empty for a thread that was not dealt with. The fact comes from the change set, and the words from the agent.
func (p *publication) replyTo(thread record.Thread) string {
	changed := slices.ContainsFunc(p.work.Change.Entries, func(entry changeset.Entry) bool { return entry.Path == thread.Path })
	var words string
	if i := slices.IndexFunc(p.report.Replies, func(r result.Reply) bool { return r.Thread == strconv.FormatInt(thread.ID, 10) }); i >= 0 {
		words = p.report.Replies[i].Text
	} else if thread.Asked {
		words = p.report.Said
	} else {
		return ""
	}
	fact := "This file was not changed."
	if changed {
		fact = "This file was changed in " + p.report.Delivery.Commit + "."
	}
	return fact + " The agent said (unverified):\n\n" + result.Quote(words, status.MaxQuoteBytes)
}
