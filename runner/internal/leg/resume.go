package leg

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/internal/agent"
	"github.com/surehand-dev/surehand/runner/internal/checkpoint"
	"github.com/surehand-dev/surehand/runner/internal/files"
	"github.com/surehand-dev/surehand/runner/internal/journal"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/internal/sandbox"
	"github.com/surehand-dev/surehand/runner/internal/snapshot"
	"github.com/surehand-dev/surehand/runner/result"
)

// Assign records what the leg is to do. A new text goes into the conversation in the same entry, so neither lasts alone.
func (l *Leg) Assign(spec journal.Spec) {
	j := l.Journal
	spec.Text = string([]rune(spec.Text)) // as the ledger gives it back, or a stray byte would make it new in each leg
	if reflect.DeepEqual(j.Spec, spec) {
		return
	}
	note := journal.Note{Spec: &spec}
	if spec.Text != j.Spec.Text && len(j.Messages) > 0 {
		note.Message = &model.Message{Role: model.User, Text: agent.FollowUp(spec.Text)}
		if j.Finished() && j.Result != nil && j.Result.Outcome == result.Fail && j.Result.Check != nil {
			note.Message.Text += "\n\nThe last check of your work failed. Its output ends:\n" + tail(j.Result.Check.Output)
		}
	}
	j.Note(note)
}

// begin opens the leg in the journal.
func (l *Leg) begin() {
	j := l.Journal
	j.Note(journal.Note{LegBegan: l.Number})
	if j.SetupHosts == nil && l.SetupHosts != nil {
		j.Note(journal.Note{SetupHosts: l.SetupHosts})
	}
	if len(j.Messages) == 0 && l.Number > 1 {
		j.Inherit(l.Memory)
	}
	if j.Spec.Replay != "" {
		l.note("The model's replies were replayed from a recording, so nothing was spent. The commands and the check ran for real.")
	}
	if l.GateOff {
		l.note("The gate was off (SUREHAND_GATE=off), so a call may have run twice.")
	}
}

// clearAway makes sure that nothing of an earlier leg can still act.
func (l *Leg) clearAway(ctx context.Context) error {
	if len(l.Journal.Messages) == 0 && len(l.Journal.Needs()) > 0 {
		return agent.ErrWaiting
	}
	if l.Number == 1 || l.Disposable {
		return nil
	}
	stopped, err := sandbox.StopLeftovers(ctx, l.Journal.Task, l.StateDir)
	if err != nil {
		return cannot("%v", err)
	}
	if stopped > 0 {
		l.Progress.Stage("Stopped what an earlier leg had left running.")
	}
	removeTree(filepath.Dir(l.copiesDir()))
	return l.sameBranch()
}

// sameBranch keeps the agent's commits off a branch that the person has switched to since.
func (l *Leg) sameBranch() error {
	j := l.Journal
	open := j.Open()
	mayHaveSwitched := open != nil && open.Started && !open.ReadOnly
	if !l.inPlace() || j.Branch == "" || j.Branch == detached || mayHaveSwitched || j.Branch == l.branch() {
		return nil
	}
	return cannot("The task was working on the branch %s, and the checkout is now on %s. Switch back with `git switch`, and resume.", j.Branch, l.branch())
}

const detached = "a detached HEAD"

// branch reads HEAD itself, as a git process after every call would double the cost of a step.
func (l *Leg) branch() string {
	gitDir := filepath.Join(l.Checkout, ".git")
	if link, err := os.ReadFile(gitDir); err == nil {
		gitDir = files.Within(l.Checkout, strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:")))
	}
	head, _ := os.ReadFile(filepath.Join(gitDir, "HEAD"))
	if name, found := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: refs/heads/"); found {
		return name
	}
	return detached
}

func (l *Leg) saves() checkpoint.Saves { return checkpoint.In(l.StateDir) }

// restore brings a new workspace to where the ledger stands.
func (l *Leg) restore(ctx context.Context) error {
	names := l.Journal.Saves
	if len(names) == 0 {
		return nil
	}
	if err := l.saves().Verify(names); err != nil {
		return cannot("The saved workspace is damaged, so the task cannot go on: %v. Nothing was run. Put that file back, or start a new task.", err)
	}
	restored, err := l.agent.Restore(ctx, l.saves().Paths(names))
	if err != nil {
		return cannot("The saved workspace could not be restored, so nothing was run: %v", err)
	}
	l.lost = slices.DeleteFunc(restored.Lost, func(path string) bool { return snapshot.IsCache(strings.TrimSuffix(path, "/")) })
	return nil
}

// keepCheckpoints sends each committed state off the machine, until stop has sent the last.
func (l *Leg) keepCheckpoints(ctx context.Context) (stop func()) {
	if l.Keeper == nil {
		return func() {}
	}
	j := l.Journal
	j.OnCommit = func(entries []ledger.Entry) {
		report := result.Result{Outcome: result.NotChecked, Ended: result.Killed, Model: l.result.Model, Reason: "Its runner was lost."}
		if l.account(&report); j.Legs[len(j.Legs)-1].Ended != "" {
			report = l.result
		}
		l.Keeper.Offer(checkpoint.Checkpoint{Entries: entries, Saves: l.saves().Paths(j.Stored), Result: &report, SetupHosts: j.SetupHosts})
	}
	stopBackground := l.Keeper.Start(ctx, func(err error) { l.Progress.Stage("A checkpoint could not be stored: %v", err) })
	return func() {
		stopBackground()
		if err := l.Keeper.Flush(); err != nil {
			l.note("The last checkpoint could not be stored, so a resume starts from an earlier one: %s", l.redact.Replace(err.Error()))
		}
	}
}
