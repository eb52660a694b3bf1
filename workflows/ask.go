package workflows

import (
	"context"
	"fmt"
	"strings"

	"github.com/surehand-dev/surehand/workflows/internal/github"
	"github.com/surehand-dev/surehand/workflows/internal/gitremote"
	"github.com/surehand-dev/surehand/workflows/internal/record"
)

// placeQuestion fixes the commit that a question is about.
func (a *admission) placeQuestion(task *record.Record, leg *record.Leg, refs gitremote.Refs) error {
	if a.pull != nil {
		task.BaseBranch, task.Base, leg.Base = a.pull.Head, a.pull.HeadSHA, a.pull.HeadSHA
		return nil
	}
	return a.fixBase(task, leg, refs)
}

// keepOnlyAnswer drops all that the run job says of a change, since a question makes none.
func (p *publication) keepOnlyAnswer() {
	r := p.report
	r.LeftOut, r.Refused, r.Patch, r.Replies = nil, nil, "", nil
	r.Intake, r.Plan, r.Attempts, r.Review = nil, nil, nil, nil
	if change := p.work.Change; change != nil && len(change.Entries) > 0 {
		p.note("The run job handed over a change. A question changes nothing, so it was thrown away.")
	}
}

// showAnswer gives each leg that ends the question a new comment, since an edit notifies nobody.
func (p *publication) showAnswer(ctx context.Context) {
	task := p.task
	if task.Status == nil || p.report.Delivery.Continued {
		return
	}
	head, marker := p.heading(task, task.Standing()), fmt.Sprintf("surehand answer %s %d", task.ID, task.Leg().Number)
	body := paragraphs(head, strings.TrimSpace(p.report.Markdown(github.MaxComment-len(head)-len("\n\n"))))
	id, err := p.api.PostOnce(ctx, task.Status.Number, marker, task.Leg().Started, body)
	if err == nil && p.run.Attempt > task.Leg().Attempt {
		err = p.api.EditComment(ctx, id, marker, body) // an earlier try may have known less
	}
	if err != nil {
		p.unwritten("The comment with the answer", err)
	}
}
