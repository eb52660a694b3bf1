package leg

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/internal/agent"
	"github.com/surehand-dev/surehand/runner/internal/checkpoint"
	"github.com/surehand-dev/surehand/runner/internal/journal"
	"github.com/surehand-dev/surehand/runner/internal/sandbox"
	"github.com/surehand-dev/surehand/runner/result"
)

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
	return nil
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
	if len(restored.Lost) > 0 {
		l.lostNotice = "The work has moved to a new sandbox. These paths were not kept, because git ignores them or they are too large: " +
			strings.Join(restored.Lost, ", ")
	}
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
		l.Keeper.Offer(checkpoint.Checkpoint{Entries: entries, Saves: l.saves().Paths(j.Saves), Result: &report, SetupHosts: j.SetupHosts})
	}
	stopBackground := l.Keeper.Start(ctx, func(err error) { l.Progress.Stage("A checkpoint could not be stored: %v", err) })
	return func() {
		stopBackground()
		if err := l.Keeper.Flush(); err != nil {
			l.note("The last checkpoint could not be stored, so a resume starts from an earlier one: %s", l.redact.Replace(err.Error()))
		}
	}
}
