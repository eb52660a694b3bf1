package admit

import (
	"context"
	"fmt"
	"slices"

	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows/internal/record"
	"github.com/surehand-dev/surehand/workflows/internal/repo"
)

// EarlierReport returns the report on the work that the leg is to check.
func (o *Order) EarlierReport(ctx context.Context, run repo.Run) (*result.Result, error) {
	work := run.Inspect(ctx, *o.Checks)
	switch {
	case work.Err != nil && !record.IsLoss(work.Err):
		return nil, fmt.Errorf("the report of workflow run %d could not be read: %w", o.Checks.RunID, work.Err)
	case work.Err == nil && work.Result != nil:
		return (*result.Result)(work.Result), nil // it goes to publish again, as this run job's claim
	}
	const gone = "the checkpoint that held it is gone."
	lost := &result.Result{Baton: o.Memory.Baton, Effects: o.Memory.Effects, Notes: []string{"The agent's own report is not repeated here: " + gone}}
	if reviewers := o.Config.Stages().Reviewers; reviewers.Easy+reviewers.Mid+reviewers.Hard > 0 {
		lost.Review = &result.Review{Skipped: gone}
	}
	return lost, nil
}

// Rechecked is the earlier report with the verdict of a leg that only ran the check.
func Rechecked(earlier result.Result, now *result.Result) *result.Result {
	r := earlier
	r.Schema, r.Task, r.Image, r.Used, r.LastEffect = now.Schema, now.Task, now.Image, now.Used, max(earlier.LastEffect, now.LastEffect)
	r.Outcome, r.Check, r.Ended, r.Reason = now.Outcome, now.Check, now.Ended, now.Reason
	r.Baseline, r.Changed, r.Patch = nil, now.Changed, ""
	r.Notes = slices.Concat(earlier.Notes, slices.DeleteFunc(slices.Clone(now.Notes), func(note string) bool { return slices.Contains(earlier.Notes, note) }))
	return &r
}
