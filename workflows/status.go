package workflows

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows/internal/github"
	"github.com/surehand-dev/surehand/workflows/internal/record"
)

const (
	maxQuoteBytes = 4000
	// reportMark is where the latest report begins in a status comment.
	reportMark = "<!-- report -->"
)

// heading is the first line of all that Surehand says about a task.
func (r *repository) heading(task *record.Record, standing string) string {
	leg := task.Leg()
	line := fmt.Sprintf("**Surehand: %s** · task `%s` · [leg %d](%s)", standing, task.ID, leg.Number, r.run.urlOf(leg.RunID))
	if leg.Lease != nil {
		line = fmt.Sprintf("**Surehand: %s** · task `%s` · leg %d, on a laptop", standing, task.ID, leg.Number)
	}
	if task.PullRequest != nil && !task.Adopted {
		line += fmt.Sprintf(" · pull request #%d", task.PullRequest.Number)
	}
	return line
}

func paragraphs(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

func copyLines(task *record.Record, commands ...string) string {
	blocks := make([]string, len(commands))
	for i, command := range commands {
		blocks[i] = "```text\n" + task.Config.GitHub.Trigger + " " + command + "\n```"
	}
	return strings.Join(blocks, "\n\nor\n\n")
}

func resumeText(task *record.Record) string {
	return paragraphs("To carry on:", copyLines(task, "resume "+task.ID))
}

// needsText says all that the task waits for, and how to answer.
func needsText(task *record.Record) string {
	var parts []string
	for _, need := range task.Needs {
		lead := "It is not known what became of this:"
		switch {
		case need.Kind == "question":
			continue
		case record.IsPlan(need):
			lead = "The plan in the task's report needs approval:"
		case need.Kind == "approval":
			lead = "This call needs approval:"
		}
		parts = append(parts, lead, result.Quote(need.Action+"\n("+need.Why+")", maxQuoteBytes), "To answer, comment:", copyLines(task, record.Answers(need)...))
	}
	return paragraphs(append(parts, questionsText(task))...)
}

func askText(ask record.Ask, limit int) string {
	return ask.Actor + ": " + result.Headline(spell(ask), limit)
}

func queueText(task *record.Record) string {
	var lines []string
	for _, ask := range task.Inbox.Queue {
		lines = append(lines, askText(ask, 120))
	}
	if len(lines) == 0 {
		return ""
	}
	return "Kept, to run next:\n\n" + result.Quote(strings.Join(lines, "\n"), maxQuoteBytes)
}

func statusMarker(task *record.Record) string { return "surehand status " + task.ID }

// writeStatus puts body in the task's one status comment, if it has a place for one, and notes the comment's id in task.
func (r *repository) writeStatus(ctx context.Context, task *record.Record, body string) (err error) {
	status, marker := task.Status, statusMarker(task)
	if status == nil {
		return nil
	}
	if status.ID != 0 {
		if err := r.api.EditComment(ctx, status.ID, marker, body); !errors.Is(err, github.ErrGone) {
			return err
		}
	}
	// A job may have posted it and died before it could store the id.
	status.ID, err = r.api.PostOnce(ctx, status.Number, marker, task.Legs[0].Started, body)
	if err != nil {
		return err
	}
	return r.api.EditComment(ctx, status.ID, marker, body)
}

// showWorking says that a leg is under way.
func (r *repository) showWorking(ctx context.Context, task *record.Record) error {
	if task.Asked {
		return nil // its one comment is the answer
	}
	var request string
	if ask := task.Request().Ask; ask.Actor != "" {
		request = result.Quote(askText(ask, 300), maxQuoteBytes)
	}
	return r.showStatus(ctx, task, paragraphs(r.heading(task, "working"), request, queueText(task), task.Memory.Baton.Markdown()))
}

// showRefusal says why the next leg did not start, above the last one's report, which may stand nowhere else.
func (r *repository) showRefusal(ctx context.Context, task *record.Record, why error) error {
	if task.Status == nil {
		return nil
	}
	head := paragraphs(r.heading(task, "the next leg did not start"), result.Quote(why.Error(), maxQuoteBytes), queueText(task))
	if task.Unfinished() {
		head = paragraphs(head, resumeText(task))
	}
	rest := task.Memory.Baton.Markdown()
	if shown, err := r.api.CommentText(ctx, task.Status.ID, statusMarker(task)); err == nil {
		if at := strings.Index(shown, reportMark); at >= 0 && len(paragraphs(head, shown[at:])) <= github.MaxComment {
			rest = shown[at:]
		}
	}
	return r.showStatus(ctx, task, paragraphs(head, rest))
}

// showStatus also stores a new comment's id. Should that fail, the comment is found again by its marker.
func (r *repository) showStatus(ctx context.Context, task *record.Record, body string) error {
	if task.Status == nil {
		return nil
	}
	before := task.Status.ID
	err := r.writeStatus(ctx, task, body)
	if task.Status.ID != before {
		_ = task.Save(ctx, r.git, "Note the status comment")
	}
	return err
}

// showReport ends the leg's status. If that cannot be said, the run must not be green.
func (p *publication) showReport(ctx context.Context, nextStarted bool) {
	task, report := p.task, p.report
	head := paragraphs(p.heading(task, task.Standing()), queueText(task), reportMark)
	var baton, resume string
	// After any other ending the report has the baton. One that only repeats the agent's closing words adds nothing.
	if b := report.Baton; report.Ended == result.Clean && report.Outcome == result.Pass && b != nil && b.Done != report.Said {
		baton = b.Markdown()
	}
	// After any other ending the report has this line too. No resume can add to what is merged.
	merged := p.before != nil && p.before.Merged && report.Delivery.CompareURL != ""
	if (report.Ended == result.Clean || report.Ended == result.Other) && !nextStarted && len(task.Needs) == 0 && task.Unfinished() && !merged {
		resume = resumeText(task)
	}
	room := github.MaxComment - len(paragraphs(head, baton, resume)) - len("\n\n")
	body := paragraphs(head, strings.TrimSpace(report.Markdown(room)), baton, resume)
	if err := p.showStatus(ctx, task, body); err != nil {
		p.unwritten("The status comment", err)
	}
}

func (p *publication) unwritten(what string, err error) {
	delivery := p.report.Delivery
	delivery.Problem = strings.TrimSpace(fmt.Sprintf("%s %s could not be written: %v. Re-run the publish job.", delivery.Problem, what, err))
}
