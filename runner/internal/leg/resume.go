package leg

import (
	"cmp"
	"context"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/agent"
	"github.com/surehand-dev/surehand/runner/internal/files"
	"github.com/surehand-dev/surehand/runner/internal/journal"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/internal/sandbox"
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
	j.CatchUp(l.Memory.Used)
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
	gitDir = cmp.Or(files.PointedAt(gitDir), gitDir)
	head, whole, _ := files.Head(filepath.Join(gitDir, "HEAD"), files.MaxPointerBytes)
	if name, found := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: refs/heads/"); found && whole {
		return name
	}
	return detached
}
