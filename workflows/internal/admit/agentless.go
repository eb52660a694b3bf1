package admit

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/workflows/internal/record"
	"github.com/surehand-dev/surehand/workflows/internal/status"
)

const helpText = `Start a comment with one of these. You need write permission.

| Comment | Does |
|---|---|
| 'TRIGGER what to do' | On an issue, starts a task. On a pull request or in a review, works on its branch, with the unresolved threads. |
| 'TRIGGER --preset strict what to do' | The same, with a preset: cheap, default, thorough or strict. It works with resume too. |
| 'TRIGGER ask QUESTION' | Answers from the code, with citations. Changes nothing. |
| 'TRIGGER answer YOUR ANSWER' | Answers Surehand's questions. While they wait, any request in your own words does. |
| 'TRIGGER fix-ci' | On a pull request, fixes the failing checks. |
| 'TRIGGER fix-conflicts' | On a pull request, merges the base branch and resolves the conflicts. |
| 'TRIGGER status' | Says how the task stands. |
| 'TRIGGER stop', 'TRIGGER cancel' | Cancels the run, and drops what waits behind it. |
| 'TRIGGER resume' | Carries on with a task that paused, died, failed its check or was declined, or without answering its questions. |
| 'TRIGGER approve ID', 'TRIGGER deny ID' | Answers a request to approve a plan or a call. |
| 'TRIGGER resolve ID --landed', 'TRIGGER resolve ID --retry' | Says what became of an interrupted call. |
`

const typedHelp = noWork(`Type what to do as the task, or one of these, with an ID from a report:
ask QUESTION
answer ID YOUR ANSWER
status ID
stop ID
resume ID
approve ID, or deny ID
resolve ID --landed, or resolve ID --retry
For fix-ci and fix-conflicts, comment on the pull request.`)

func (a *admission) help(ctx context.Context) error {
	if a.event == nil {
		return typedHelp
	}
	settings, _, _ := a.access.settings(ctx, config.Config{})
	return a.answered(ctx, "Help was given.", strings.NewReplacer("'", "`", "TRIGGER", settings.GitHub.Trigger).Replace(helpText))
}

// answered posts the reply, and ends the admission with its gist.
func (a *admission) answered(ctx context.Context, gist, reply string) error {
	return cmp.Or[error](a.reply(ctx, "answer", reply), noWork(gist))
}

func (a *admission) status(ctx context.Context, task *record.Record) error {
	running, err := a.handoff.running(ctx, task)
	if err != nil {
		return err
	}
	standing := task.Standing()
	if running {
		standing = "working"
	} else if task.Leg().Ended == "" && !task.Stopped() {
		if standing = "its run ended without a report"; task.Leg().Lease != nil {
			standing = "its lease ran out"
		}
	}
	parts := []string{status.Heading(a.repo.Run, task, standing), status.NeedsText(task)}
	if commit := task.Leg().Commit; commit != "" {
		parts = append(parts, "That is as of commit "+commit+".")
	}
	if !running && len(task.Needs) == 0 && !task.Leg().Continues && task.Unfinished() {
		parts = append(parts, status.ResumeText(task))
	}
	parts = append(parts, status.QueueText(task), task.Memory.Baton.Markdown())
	return a.answered(ctx, fmt.Sprintf("Task %s: %s.", task.ID, standing), status.Paragraphs(parts...))
}

// stop is stored before the run is cancelled, so that its publish job starts no further leg.
func (a *admission) stop(ctx context.Context, task *record.Record) error {
	running, err := a.handoff.running(ctx, task)
	if err != nil {
		return err
	}
	leg := task.Leg()
	if running && leg.Lease != nil {
		return task.EndLease() // there is no run to cancel, and this says who holds the task
	}
	if a.event != nil && a.event.At.After(task.Inbox.StoppedAt) {
		task.Inbox.StoppedAt = a.event.At
	}
	pending := task.Pending() || task.Revivable()
	task.DropQuestions() // or the next request would be taken for their answer
	if task.Inbox.Queue, leg.Continues = nil, false; running || pending {
		task.Inbox.StoppedLeg, task.Inbox.StoppedBy = leg.Number, a.ask.Actor
	}
	if err := task.Save(ctx, a.repo.Git, fmt.Sprintf("Stop leg %d", leg.Number)); err != nil {
		return err
	}
	if !running {
		words := "Nothing was running."
		if pending {
			words = "Nothing more will start."
		}
		return a.answered(ctx, words, status.Paragraphs(status.Heading(a.repo.Run, task, task.Standing()), words))
	}
	shown := status.Write(ctx, a.repo, task, status.Paragraphs(status.Heading(a.repo.Run, task, "stopped"), status.ResumeText(task)))
	return cmp.Or[error](a.repo.API.Cancel(ctx, leg.RunID), shown, noWork(fmt.Sprintf("Workflow run %d of task %s was cancelled.", leg.RunID, task.ID)))
}

// keep stores a request that has to wait for a running leg, or for an answer, and says so.
func (a *admission) keep(ctx context.Context, task *record.Record, running bool) error {
	if err := task.Save(ctx, a.repo.Git, "Keep a request"); err != nil {
		return err
	}
	gist := fmt.Sprintf("The request was kept for a later leg of task %s.", task.ID)
	if running && task.Status.Number == a.event.Number {
		return cmp.Or[error](status.ShowWorking(ctx, a.repo, task), noWork(gist))
	}
	parts := []string{status.Heading(a.repo.Run, task, "working"), "Your request is kept, and runs next."}
	if !running {
		parts = []string{status.Heading(a.repo.Run, task, task.Standing()), "Your request is kept, and runs once you have answered."}
	}
	return a.answered(ctx, gist, status.Paragraphs(append(parts, status.NeedsText(task))...))
}
