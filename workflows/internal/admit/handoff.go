package admit

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/surehand-dev/surehand/workflows/internal/command"
	"github.com/surehand-dev/surehand/workflows/internal/github"
	"github.com/surehand-dev/surehand/workflows/internal/github/retry"
	"github.com/surehand-dev/surehand/workflows/internal/record"
	"github.com/surehand-dev/surehand/workflows/internal/repo"
)

// handoff passes a task from one leg to the next.
type handoff struct{ *repo.Repo }

// A holder that has entered its leg in the record is given about four minutes to end.
const (
	holderPolls = 30
	firstPoll   = 250 * time.Millisecond
	lastPoll    = 10 * time.Second
)

// awaitEnd returns once GitHub says that the holder's run has ended. It waits only for one whose leg has ended,
// since publish dispatches the next run before its own is over.
func (r handoff) awaitEnd(ctx context.Context, task *record.Record) (github.RunState, error) {
	holder := task.Leg()
	if holder.Lease != nil {
		return github.RunState{Ended: true}, task.EndLease()
	}
	for poll := 0; ; poll++ {
		state, err := r.API.Actions().Run(ctx, holder.RunID)
		switch {
		case err != nil:
			return state, fmt.Errorf("nothing was started, because it is not known whether workflow run %d has ended: %w", holder.RunID, err)
		case state.Ended:
			return state, nil
		case holder.Ended == "" || state.Attempt > holder.Attempt && !holder.Continues || poll == holderPolls:
			return state, fmt.Errorf("task %s %w in %s; wait for that run to end or cancel it, and try again", task.ID, record.ErrBusy, r.Run.URLOf(holder.RunID))
		}
		if err := retry.Sleep(ctx, min(firstPoll<<poll, lastPoll)); err != nil {
			return state, err
		}
	}
}

// place says where the next leg starts.
func (r handoff) place(ctx context.Context, task *record.Record, lastAttempt int, due *record.Ask) (record.Leg, error) {
	tip, err := r.TipOf(ctx, task)
	if err != nil {
		return record.Leg{}, err
	}
	mergeRefused := task.Legs.Merging() != nil && task.Leg().TurnedDown()
	source := task.Legs.Source()
	if due != nil && due.Verb != command.Resume && (source == nil || (source.Delivered || mergeRefused) && source.Accounted()) {
		return task.Afresh(tip)
	}
	var loss error
	if source != nil {
		work := r.InspectLeg(ctx, task, source)
		loss = work.Err
		switch {
		case loss == nil && (work.SealedForGood || task.Leg().Locked):
			loss = record.ErrLocked
		case loss != nil && !record.IsLoss(loss):
			return record.Leg{}, repo.Unreadable(source, loss)
		case errors.Is(loss, record.ErrMissing) && r.keptEarlierAttempt(ctx, task, source): // so no re-run wiped it
		case errors.Is(loss, record.ErrMissing) && source.RunID == task.Leg().RunID && (source.RunID == r.Run.ID || lastAttempt > source.Attempt):
			loss = record.ErrWiped
		}
	}
	if loss == nil && source != nil && !source.Delivered && tip != "" && tip != task.Leg().Tip() {
		loss = record.ErrOvertaken
	} else if loss == nil && due != nil && due.Verb == command.Merge {
		loss = record.ErrSetAside
	}
	task.Weigh(loss)
	return task.Next(tip, loss)
}

// keptEarlierAttempt reports whether the leg resumed one of its own run, whose checkpoints are still there.
func (r handoff) keptEarlierAttempt(ctx context.Context, task *record.Record, leg *record.Leg) bool {
	if leg.From == 0 {
		return false
	}
	from := &task.Legs[leg.From-1]
	return from.RunID == leg.RunID && r.Inspect(ctx, repo.PlaceOf(task, from)).Err == nil
}

// running reports whether the task's latest leg is still under way.
func (r handoff) running(ctx context.Context, task *record.Record) (bool, error) {
	if leg := task.Leg(); leg.Ended != "" || leg.Lease != nil {
		return leg.Leased(), nil
	}
	state, err := r.API.Actions().Run(ctx, task.Leg().RunID)
	return !state.Ended, err
}
