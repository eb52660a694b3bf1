package workflows

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows/internal/record"
)

// runJob is the job's name in the workflow that init writes.
const runJob = "run"

// maxLimitWait is longer than a daily cap lasts. After a longer limit, a person has to resume.
const maxLimitWait = 48 * time.Hour

// fold writes what the latest leg left into the record, and returns remarks on what it would not take.
func fold(task *record.Record, work Work) (notes []string) {
	leg := task.Leg()
	// What a leg is known to have done is not forgotten because a later look finds less.
	if work.Err != nil && leg.Ended != "" {
		return nil
	}
	if leg.Ended = work.ending(); work.Err != nil {
		return nil
	}
	leg.Pin, leg.Idle = work.Pin, work.Idle
	if work.Result == nil || work.Idle {
		return nil
	}
	claimed := *work.Result
	claimed.Used = plausible(claimed.Used)
	claimed.Baton = withPlainGoal(task, claimed.Baton)
	notes = task.Remember(&claimed)
	leg.Used, leg.Declined = task.Memory.Used, !task.Asked && declined(&claimed)
	if len(task.Questions()) > 0 && leg.Questioned.IsZero() {
		leg.Questioned = time.Now().UTC().Truncate(time.Second)
	}
	if leg.Ended == result.Limit && claimed.ResumeAt.Before(leg.Started.Add(maxLimitWait)) {
		leg.ResumeAt = claimed.ResumeAt
	}
	if claimed.Image == config.Host {
		leg.Reach = record.Host // the run job's own variables can choose it
	}
	hosts, all := work.setupHosts()
	if !all {
		notes = append(notes, fmt.Sprintf("Not every host that setup used was kept: the task record takes at most %d, and only public ones.", maxSetupHosts))
	}
	if task.SetupHosts == nil && work.SetupHosts != nil && task.OnTrustedBase() {
		task.SetupHosts = append([]string{}, hosts...)
	}
	return notes
}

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
	if leg.Idle = never || leg.Reach == record.Sealed; leg.Idle && !never {
		leg.Remark = fmt.Sprintf("Leg %d left no checkpoint. It could change nothing off its runner, so the task goes on from where it began.", leg.Number)
	}
	return err
}

func unreadable(leg *record.Leg, err error) error {
	return fmt.Errorf("the checkpoint of leg %d could not be read, so nothing was started: %w", leg.Number, err)
}

func (r *repository) inspectLeg(ctx context.Context, task *record.Record, leg *record.Leg) Work {
	work := r.inspect(ctx, placeOf(task, leg))
	if work.vanished(leg) {
		return Work{Err: ErrMissing}
	}
	return work
}

// inspect reads a place's checkpoints once, however often it is asked.
func (r *repository) inspect(ctx context.Context, at Place) Work {
	unpinned := at
	unpinned.Pin = ""
	work, seen := r.inspected[unpinned]
	if !seen || work.Err == nil && at.Pin != "" && at.Pin != work.Pin {
		work = r.run.Inspect(ctx, at)
		r.inspected[unpinned] = work
	}
	return work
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

func withStore(use func(*filesystem.Storage) error) error {
	dir, err := os.MkdirTemp("", "surehand-base-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	store := diskStore(dir)
	defer store.Close()
	return use(store)
}

// tipOf is where the task's branch is now, or empty if there is none.
func (r *repository) tipOf(ctx context.Context, task *record.Record) (string, error) {
	refs, err := r.git.Refs(ctx)
	return refs.Tip(task.Branch), err
}
