package workflows

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/surehand-dev/surehand/workflows/internal/record"
)

// runJob is the job's name in the workflow that init writes.
const runJob = "run"

// catchUp folds what no publish job did, up to this attempt of the holder's run. All of those attempts have ended.
func (r *repository) catchUp(ctx context.Context, task *record.Record, lastAttempt int) error {
	if task.Leg().Lease != nil {
		return nil
	}
	if err := r.foldUnpublished(ctx, task); err != nil {
		return err
	}
	runID := task.Leg().RunID
	for attempt := task.Leg().Attempt + 1; attempt <= lastAttempt; attempt++ {
		work := r.inspect(ctx, Place{Task: task.ID, RunID: runID, Attempt: attempt})
		if work.blank() {
			continue
		}
		if errors.Is(work.Err, ErrMissing) {
			if never, err := r.api.NeverStarted(ctx, runID, attempt, runJob); err != nil {
				return err
			} else if never {
				continue
			}
		}
		task.Rerun(attempt, "")
		if err := r.foldUnpublished(ctx, task); err != nil {
			return err
		}
	}
	return nil
}

func (r *repository) foldUnpublished(ctx context.Context, task *record.Record) error {
	leg := task.Leg()
	if !leg.Delivered && !leg.Idle {
		if err := r.recognisePush(ctx, task); err != nil {
			return err
		}
	}
	if leg.Accounted() {
		return nil
	}
	work := r.inspectLeg(ctx, task, leg)
	if work.Err != nil && !record.IsLoss(work.Err) {
		return unreadable(leg, work.Err)
	}
	fold(task, work)
	if !errors.Is(work.Err, ErrMissing) || leg.Commit != "" {
		return nil
	}
	never, err := r.api.NeverStarted(ctx, leg.RunID, leg.Attempt, runJob)
	if !never && leg.Reach == record.Sealed {
		leg.Remark = fmt.Sprintf("Leg %d left no checkpoint. It could change nothing off its runner, so the task goes on from where it began.", leg.Number) +
			task.Forfeit(leg)
	}
	leg.Idle = never || leg.Reach == record.Sealed
	return err
}

// recognisePush finds the commit of a publish job that died before it could record it.
func (r *repository) recognisePush(ctx context.Context, task *record.Record) error {
	refs, err := r.git.Refs(ctx)
	tip, leg := refs.Branch(task.Branch), task.Leg()
	if err != nil || tip.IsZero() || tip.String() == leg.Parent {
		return err
	}
	return withStore(func(store *filesystem.Storage) error {
		found, err := r.git.Fetch(ctx, tip, store)
		if err != nil {
			return err
		}
		if ours, rebased := recognise(task, found); ours {
			leg.Commit, leg.Delivered, leg.Rebased = tip.String(), true, rebased
		}
		return nil
	})
}
