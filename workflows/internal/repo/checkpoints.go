package repo

import (
	"context"
	"fmt"

	"github.com/surehand-dev/surehand/workflows/internal/record"
)

// Place names the checkpoints that one attempt of a run stored for a task.
type Place struct {
	Task    string
	RunID   int64
	Attempt int
	// Pin, if it is set, is the hash that the last of them must have.
	Pin string
}

func PlaceOf(task *record.Record, leg *record.Leg) Place {
	return Place{Task: task.ID, RunID: leg.RunID, Attempt: leg.Attempt, Pin: leg.Pin}
}

// Inspect reads a place's checkpoints once, however often it is asked.
func (r *Repo) Inspect(ctx context.Context, at Place) Work {
	unpinned := at
	unpinned.Pin = ""
	work, seen := r.inspected[unpinned]
	if !seen || work.Err == nil && at.Pin != "" && at.Pin != work.Pin {
		work = r.Run.Inspect(ctx, at)
		r.inspected[unpinned] = work
	}
	return work
}

func (r *Repo) InspectLeg(ctx context.Context, task *record.Record, leg *record.Leg) Work {
	work := r.Inspect(ctx, PlaceOf(task, leg))
	if work.Vanished(leg) {
		return Work{Err: record.ErrMissing}
	}
	return work
}

func Unreadable(leg *record.Leg, err error) error {
	return fmt.Errorf("the checkpoint of leg %d could not be read, so nothing was started: %w", leg.Number, err)
}
