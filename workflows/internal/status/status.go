// Package status words and writes a task's status comment.
package status

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/runner/task"
	"github.com/surehand-dev/surehand/workflows/internal/github"
	"github.com/surehand-dev/surehand/workflows/internal/record"
	"github.com/surehand-dev/surehand/workflows/internal/repo"
)

const (
	MaxQuoteBytes = 4000
	// ReportMark is where the latest report begins in a status comment.
	ReportMark = "<!-- report -->"
)

// Heading is the first line of all that Surehand says about a task.
func Heading(run repo.Run, task *record.Record, standing task.Standing) string {
	leg := task.Leg()
	line := fmt.Sprintf("**Surehand: %s** · task `%s` · [leg %d](%s)", standing, task.ID, leg.Number, run.URLOf(leg.RunID))
	if leg.Lease != nil {
		line = fmt.Sprintf("**Surehand: %s** · task `%s` · leg %d, on a laptop", standing, task.ID, leg.Number)
	}
	if task.PullRequest != nil && !task.Adopted {
		line += fmt.Sprintf(" · pull request #%d", task.PullRequest.Number)
	}
	return line
}

func Paragraphs(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

func copyLines(task *record.Record, commands ...string) string {
	blocks := make([]string, len(commands))
	for i, command := range commands {
		blocks[i] = "```text\n" + task.Config.GitHub.Trigger + " " + command + "\n```"
	}
	return strings.Join(blocks, "\n\nor\n\n")
}

func ResumeText(task *record.Record) string {
	return Paragraphs("To carry on:", copyLines(task, "resume "+task.ID))
}

// NeedsText says all that the task waits for, and how to answer.
func NeedsText(rec *record.Record) string {
	var parts []string
	for _, need := range rec.Needs {
		lead := "It is not known what became of this:"
		switch {
		case need.Kind == result.NeedsAnswer:
			continue
		case task.IsPlan(need):
			lead = "The plan in the task's report needs approval:"
		case need.Kind == result.NeedsApproval:
			lead = "This call needs approval:"
		}
		parts = append(parts, lead, result.Quote(need.Action+"\n("+need.Why+")", MaxQuoteBytes), "To answer, comment:", copyLines(rec, task.Commands(need)...))
	}
	return Paragraphs(append(parts, questionsText(rec))...)
}

func AskText(ask record.Ask, limit int) string {
	return ask.Actor + ": " + result.Headline(record.Spell(ask), limit)
}

func QueueText(task *record.Record) string {
	var lines []string
	for _, ask := range task.Inbox.Queue {
		lines = append(lines, AskText(ask, 120))
	}
	if len(lines) == 0 {
		return ""
	}
	return "Kept, to run next:\n\n" + result.Quote(strings.Join(lines, "\n"), MaxQuoteBytes)
}

func statusMarker(task *record.Record) string { return "surehand status " + task.ID }

// Write puts body in the task's one status comment, if it has a place for one, and notes the comment's id in task.
func Write(ctx context.Context, r *repo.Repo, task *record.Record, body string) (err error) {
	status, marker := task.Status, statusMarker(task)
	if status == nil {
		return nil
	}
	if status.ID != 0 {
		if err := r.API.EditComment(ctx, status.ID, marker, body); !errors.Is(err, github.ErrGone) {
			return err
		}
	}
	// A job may have posted it and died before it could store the id.
	status.ID, err = r.API.PostOnce(ctx, status.Number, marker, task.Legs[0].Started, body)
	if err != nil {
		return err
	}
	return r.API.EditComment(ctx, status.ID, marker, body)
}

// ShowWorking says that a leg is under way.
func ShowWorking(ctx context.Context, r *repo.Repo, task *record.Record) error {
	if task.Asked {
		return nil // its one comment is the answer
	}
	var request string
	if ask := task.Legs.Request().Ask; ask.Actor != "" {
		request = result.Quote(AskText(ask, 300), MaxQuoteBytes)
	}
	if task.Verify != nil {
		request = "Verifying commit " + task.Verify.Commit + ". The run's log shows each step's output."
	}
	return Show(ctx, r, task, Paragraphs(Heading(r.Run, task, "working"), request, QueueText(task), task.Memory.Baton.Markdown()))
}

// ShowRefusal says why the next leg did not start, above the last one's report, which may stand nowhere else.
func ShowRefusal(ctx context.Context, r *repo.Repo, task *record.Record, why error) error {
	if task.Status == nil {
		return nil
	}
	head := Paragraphs(Heading(r.Run, task, "the next leg did not start"), result.Quote(why.Error(), MaxQuoteBytes), QueueText(task))
	if task.Unfinished() {
		head = Paragraphs(head, ResumeText(task))
	}
	rest := task.Memory.Baton.Markdown()
	if shown, err := r.API.CommentText(ctx, task.Status.ID, statusMarker(task)); err == nil {
		if at := strings.Index(shown, ReportMark); at >= 0 && len(Paragraphs(head, shown[at:])) <= github.MaxComment {
			rest = shown[at:]
		}
	}
	return Show(ctx, r, task, Paragraphs(head, rest))
}

// Show also stores a new comment's id. Should that fail, the comment is found again by its marker.
func Show(ctx context.Context, r *repo.Repo, task *record.Record, body string) error {
	if task.Status == nil {
		return nil
	}
	before := task.Status.ID
	err := Write(ctx, r, task, body)
	if task.Status.ID != before {
		_ = task.Save(ctx, r.Git, "Note the status comment")
	}
	return err
}

func questionsText(task *record.Record) string {
	var quotes []string
	for _, need := range task.Needs.Questions() {
		quotes = append(quotes, result.Quote(strings.TrimSpace(need.Action+" "+need.Why), MaxQuoteBytes))
	}
	if len(quotes) == 0 {
		return ""
	}
	return Paragraphs("Before it starts, the model would like to know:", Paragraphs(quotes...),
		fmt.Sprintf("Reply with `%s` and your answer, in your own words, or copy this:", task.Config.GitHub.Trigger), copyLines(task, task.AnswerCommand()),
		"To go ahead with the request as it is:", copyLines(task, "resume "+task.ID))
}
