package publish

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows/internal/github"
	"github.com/surehand-dev/surehand/workflows/internal/status"
)

// showAnswer gives each leg that ends the question a new comment, since an edit notifies nobody.
func (p *publication) showAnswer(ctx context.Context) {
	task := p.task
	if task.Status == nil || p.report.Delivery.Continued {
		return
	}
	head, marker := status.Heading(p.repo.Run, task, task.Standing()), fmt.Sprintf("surehand answer %s %d", task.ID, task.Leg().Number)
	body := status.Paragraphs(head, strings.TrimSpace(p.report.Markdown(github.MaxComment-len(head)-len("\n\n"))))
	id, err := p.repo.API.PostOnce(ctx, task.Status.Number, marker, task.Leg().Started, body)
	if err == nil && p.repo.Run.Attempt > task.Leg().Attempt {
		err = p.repo.API.EditComment(ctx, id, marker, body) // an earlier try may have known less
	}
	if err != nil {
		p.unwritten("The comment with the answer", err)
	}
}

// askPeople puts questions or a plan in a new comment where the request was made, since an edit notifies nobody.
func (p *publication) askPeople(ctx context.Context) {
	task := p.task
	if task.Status == nil || len(task.Needs.Questions()) == 0 && !task.Needs.PlanWaits() {
		return
	}
	marker := fmt.Sprintf("surehand question %s %d", task.ID, task.Leg().Number)
	body := status.Paragraphs(status.Heading(p.repo.Run, task, task.Standing()), status.NeedsText(task))
	if _, err := p.repo.API.PostOnce(ctx, cmp.Or(task.Legs.Request().Number, task.Status.Number), marker, task.Leg().Started, body); err != nil {
		p.unwritten("The comment that asks you", err)
	}
}

// showReport ends the leg's status. If that cannot be said, the run must not be green.
func (p *publication) showReport(ctx context.Context, nextStarted bool) {
	task, report := p.task, p.report
	head := status.Paragraphs(status.Heading(p.repo.Run, task, task.Standing()), status.QueueText(task), status.ReportMark)
	var baton, resume string
	// After any other ending the report has the baton. One that only repeats the agent's closing words adds nothing.
	if b := report.Baton; report.Ended == result.Clean && report.Outcome == result.Pass && b != nil && b.Done != report.Said {
		baton = b.Markdown()
	}
	// After any other ending the report has this line too. No resume can add to what is merged.
	merged := p.before != nil && p.before.Merged && report.Delivery.CompareURL != ""
	if (report.Ended == result.Clean || report.Ended == result.Other) && !nextStarted && len(task.Needs) == 0 && task.Unfinished() && !merged {
		resume = status.ResumeText(task)
	}
	room := github.MaxComment - len(status.Paragraphs(head, baton, resume)) - len("\n\n")
	body := status.Paragraphs(head, strings.TrimSpace(report.Markdown(room)), baton, resume)
	if err := status.Show(ctx, p.repo, task, body); err != nil {
		p.unwritten("The status comment", err)
	}
}

func (p *publication) unwritten(what string, err error) {
	delivery := p.report.Delivery
	delivery.Problem = strings.TrimSpace(fmt.Sprintf("%s %s could not be written: %v. Re-run the publish job.", delivery.Problem, what, err))
}
