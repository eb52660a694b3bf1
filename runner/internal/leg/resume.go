package leg

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/agent"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/local/checkout"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/internal/workspace"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/internal/workspace/snapshot"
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
	if j.Branch == "" && !l.Disposable && !j.Spec.Ask {
		j.Note(journal.Note{Branch: l.ownBranch().Name()})
	}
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
	if l.Disposable {
		return nil
	}
	if l.Number > 1 {
		stopped, err := workspace.StopLeftovers(ctx, l.Journal.Task, l.StateDir)
		if err != nil {
			return cannot("%v", err)
		}
		if stopped > 0 {
			l.Progress.Stage("Stopped what an earlier leg had left running.")
		}
		removeTree(filepath.Dir(l.copiesDir()))
		files.RemoveTemps(l.StateDir)
		l.clearAfterCall()
	}
	removeTree(filepath.Join(l.Checkout, snapshot.Staging))
	if err := l.heedPruning(); err != nil {
		return err
	}
	return l.ownBranch().Need()
}

// clearAfterCall removes what the call that a crash interrupted has left in a person's checkout.
func (l *Leg) clearAfterCall() {
	j, call := l.Journal, startedCall(l.Journal)
	if !l.inPlace() || j.Open() == nil || len(j.Legs) < 2 {
		return
	}
	if call.Command == "" {
		for _, path := range call.Targets() {
			files.RemoveTemps(filepath.Dir(files.Resolve(files.Within(l.Checkout, path))))
		}
		return
	}
	for _, lock := range checkout.ClearGitLocks(l.Checkout, j.Legs[len(j.Legs)-2].Began) {
		l.Progress.Stage("Removed %s, which an interrupted git had left.", lock)
	}
}

// clearOthersTemps removes the half-made writes of tasks that died here and were never resumed, or the agent could commit them.
func (l *Leg) clearOthersTemps() {
	for _, path := range l.beginning.Ignored {
		if l.inPlace() && strings.HasPrefix(filepath.Base(path), files.TempPrefix) {
			os.Remove(filepath.Join(l.Checkout, path))
		}
	}
}
