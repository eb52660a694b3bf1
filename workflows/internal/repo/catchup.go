package repo

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/surehand-dev/surehand/workflows/internal/record"
)

// RunJob is the job's name in the workflow that init writes.
const RunJob = "run"

// CatchUp enters what no publish job did, up to this attempt of the holder's run. All of those attempts have ended.
func (r *Repo) CatchUp(ctx context.Context, task *record.Record, lastAttempt int) error {
	if task.Leg().Lease != nil {
		return nil
	}
	if err := r.enterUnpublished(ctx, task); err != nil {
		return err
	}
	runID := task.Leg().RunID
	for attempt := task.Leg().Attempt + 1; attempt <= lastAttempt; attempt++ {
		work := r.Inspect(ctx, Place{Task: task.ID, RunID: runID, Attempt: attempt})
		if work.Blank() {
			continue
		}
		if errors.Is(work.Err, record.ErrMissing) {
			if never, err := r.API.Actions().NeverStarted(ctx, runID, attempt, RunJob); err != nil {
				return err
			} else if never {
				continue
			}
		}
		task.Rerun(attempt, "")
		if err := r.enterUnpublished(ctx, task); err != nil {
			return err
		}
	}
	return nil
}

func (r *Repo) enterUnpublished(ctx context.Context, task *record.Record) error {
	leg := task.Leg()
	if !leg.Delivered && !leg.Idle {
		if err := r.recognisePush(ctx, task); err != nil {
			return err
		}
	}
	if leg.Accounted() {
		return nil
	}
	work := r.InspectLeg(ctx, task, leg)
	if work.Err != nil && !record.IsLoss(work.Err) {
		return Unreadable(leg, work.Err)
	}
	Enter(task, work)
	if !errors.Is(work.Err, record.ErrMissing) || leg.Commit != "" {
		return nil
	}
	never, err := r.API.Actions().NeverStarted(ctx, leg.RunID, leg.Attempt, RunJob)
	if !never && leg.Reach == record.Sealed {
		leg.Remark = fmt.Sprintf("Leg %d left no checkpoint. It could change nothing off its runner, so the task goes on from where it began.", leg.Number) +
			task.Forfeit(leg)
	}
	leg.Idle = never || leg.Reach == record.Sealed
	return err
}

// recognisePush finds the commit of a publish job that died before it could record it.
func (r *Repo) recognisePush(ctx context.Context, task *record.Record) error {
	refs, err := r.Git.Refs(ctx)
	tip, leg := refs.Branch(task.Branch), task.Leg()
	if err != nil || tip.IsZero() || tip.String() == leg.Parent {
		return err
	}
	found, err := WithStore(func(store *filesystem.Storage) (*object.Commit, error) { return r.Git.Fetch(ctx, tip, store) })
	if err != nil {
		return err
	}
	if ours, rebased := Recognise(task, found); ours {
		leg.Commit, leg.Delivered, leg.Rebased = tip.String(), true, rebased
	}
	return nil
}
