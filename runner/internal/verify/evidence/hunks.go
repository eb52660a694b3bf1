package evidence

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/surehand-dev/surehand/runner/changeset/split"
	"github.com/surehand-dev/surehand/runner/internal/verify/testrun"
	"github.com/surehand-dev/surehand/runner/result"
)

// A hunk's removal may make a loop endless, so its run gets a few times what the check took, and no more.
const (
	hunkGrowth = 3
	hunkGrace  = 20 * time.Second
)

// TryHunks takes each hunk out in turn while time allows. It comes after Gather, and fills in found as it goes.
func (g *Gatherer) TryHunks(ctx context.Context, change *Change, found *Findings, allowed time.Duration) error {
	hunks, whole := &found.Evidence.Hunks, g.tried[digestOf(change.Set)].best()
	*hunks = result.Hunks{Total: len(change.Hunks)}
	deadline := time.Now().Add(allowed)
	announce := sync.OnceFunc(func() {
		g.Progress.Stage("Each hunk of the code is taken out in turn, to see whether a test misses it.")
	})
	for _, hunk := range change.Hunks {
		without := hunk.Without()
		run := g.tried[digestOf(without)].best()
		if run.Check == nil {
			left := time.Until(deadline)
			if left <= g.took {
				break
			}
			announce()
			var err error
			run, err = g.Run(ctx, without, min(left, hunkGrowth*g.took+hunkGrace))
			if err != nil {
				return err
			}
		}
		tally(hunks, hunk, run, whole, found.Tests.Flaky)
	}
	return nil
}

// tally counts a hunk by the run without it. whole is the run with it.
func tally(hunks *result.Hunks, hunk split.Hunk, run, whole Run, flaky []string) {
	failed := run.with(testrun.Failed)
	missed := slices.ContainsFunc(failed, func(t testrun.Test) bool { return !slices.Contains(flaky, t.ID) })
	if run.Check.TimedOut && !missed {
		return // it may only have been slow
	}
	hunks.Tried++
	list := &hunks.Unbuilt
	switch {
	case run.Check.Passed(), len(failed) > 0 && !missed:
		list = &hunks.Unheld
	case missed, len(whole.Tests) == 0 && !run.Check.SetupFailed && !run.namesCause():
		return
	}
	if len(*list) < maxListed {
		*list = append(*list, result.Hunk{Path: hunk.Path, Line: hunk.Line, Lines: hunk.Lines})
	}
}
