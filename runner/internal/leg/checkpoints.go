package leg

import (
	"context"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/internal/workspace/checkpoint"
	"github.com/surehand-dev/surehand/runner/internal/workspace/snapshot"
	"github.com/surehand-dev/surehand/runner/result"
)

func (l *Leg) saves() checkpoint.Saves { return checkpoint.In(l.StateDir) }

// restore brings a new workspace to where the ledger stands.
func (l *Leg) restore(ctx context.Context) error {
	names := l.Journal.Saves
	if len(names) == 0 {
		return l.carryOver(ctx)
	}
	if err := l.saves().Verify(names); err != nil {
		return cannot("The saved workspace is damaged, so the task cannot go on: %v. Nothing was run. Put that file back, or start a new task.", err)
	}
	restored, err := l.agent.Restore(ctx, l.saves().Paths(names))
	if err != nil {
		return cannot("The saved workspace could not be restored, so nothing was run: %v", err)
	}
	l.lost = slices.DeleteFunc(restored.Lost, func(path string) bool { return snapshot.IsCache(strings.TrimSuffix(path, "/")) })
	if aside := l.submoduleWork().restore(ctx, l.Number); aside != "" {
		l.note("The work inside submodules could not be brought into the new sandbox. It is kept in %s.", aside)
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
		l.account(&report)
		if report.Used = j.UsedIfLost(); j.Legs[len(j.Legs)-1].Ended != "" {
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
