package workflows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/workflows/internal/command"
	"github.com/surehand-dev/surehand/workflows/internal/github"
	"github.com/surehand-dev/surehand/workflows/internal/gitremote"
	"github.com/surehand-dev/surehand/workflows/internal/record"
	"github.com/surehand-dev/surehand/workflows/internal/retry"
)

// A holder that has folded its leg is given about four minutes to end.
const (
	holderPolls = 30
	firstPoll   = 250 * time.Millisecond
	lastPoll    = 10 * time.Second
)

// ErrNotNeeded is Admit's answer to a second run that was dispatched for one automatic leg. It is no failure.
var ErrNotNeeded = errors.New("the task has no automatic leg to start, so this run does nothing")

func isBot(login string) bool { return strings.HasSuffix(login, "[bot]") }

// resume gives the task's next leg to this run.
func (r *repository) resume(ctx context.Context, task *record.Record, asked command.Command, inputs config.Config) error {
	run, holder := r.run, *task.Leg()
	own := holder.RunID == run.ID
	if own && run.Attempt <= holder.Attempt {
		return nil
	}
	if task.Knows(run.ID) {
		if err := task.HeldBy(run.ID); err != nil {
			return err
		}
		asked = command.Command{} // the earlier attempt has stored its answer
	}
	actor, automatic := run.Actor, holder.Continues && asked.Answer == "" && !own
	if isBot(actor) {
		if !automatic {
			return ErrNotNeeded
		}
		actor = holder.Actor
		if err := r.checkWriter(ctx, actor); err != nil {
			return err
		}
		inputs = config.Config{} // the form's defaults must not undo what the person chose
	}
	inputs = inputs.Over(task.Inputs)

	ended := github.RunState{Attempt: run.Attempt - 1, Ended: true}
	if !own {
		var err error
		if ended, err = r.awaitEnd(ctx, task); err != nil {
			return err
		}
	}
	next, err := r.place(ctx, task, ended.Attempt)
	if err != nil {
		return err
	}
	decision, err := task.Decide(asked.Effect, asked.Answer, actor)
	if err != nil {
		return r.turnAway(ctx, task, err)
	}
	settings, commit, err := r.currentSettings(ctx, inputs)
	if err != nil {
		return err
	}
	if !own {
		if err := r.shutOut(ctx, task, ended); err != nil {
			return err
		}
	}
	if decision != nil {
		task.Settle(*decision)
	}
	if decision != nil && task.PassOver(*decision) {
		if next, err = r.place(ctx, task, ended.Attempt); err != nil {
			return err
		}
		// The earlier leg's checkpoint may be lost too.
		if _, err := task.Decide("", "", actor); err != nil {
			return r.turnAway(ctx, task, err)
		}
	}
	task.Inputs, task.Config, task.ConfigCommit = inputs, settings, commit
	next.RunID, next.Attempt, next.Actor, next.Automatic = run.ID, run.Attempt, actor, automatic
	task.Admit(next)
	return task.Save(ctx, r.git, fmt.Sprintf("Admit leg %d", len(task.Legs)))
}

// turnAway keeps what was found out on the way, so that the record shows what the task waits for.
func (r *repository) turnAway(ctx context.Context, task *record.Record, why error) error {
	return cmp.Or(task.Save(ctx, r.git, fmt.Sprintf("End leg %d", len(task.Legs))), why)
}

// awaitEnd returns once GitHub says that the holder's run has ended. It waits only for one that has folded its leg,
// since publish dispatches the next run before its own is over.
func (r *repository) awaitEnd(ctx context.Context, task *record.Record) (github.RunState, error) {
	holder := task.Leg()
	for poll := 0; ; poll++ {
		state, err := r.api.Run(ctx, holder.RunID)
		switch {
		case err != nil:
			return state, fmt.Errorf("nothing was started, because it is not known whether workflow run %d has ended: %w", holder.RunID, err)
		case state.Ended:
			return state, nil
		case holder.Ended == "" || state.Attempt > holder.Attempt && !holder.Continues || poll == holderPolls:
			return state, fmt.Errorf("task %s is still being worked on in %s/actions/runs/%d; wait for that run to end or cancel it, and try again", task.ID, r.run.repositoryURL(), holder.RunID)
		}
		if err := retry.Sleep(ctx, min(firstPoll<<poll, lastPoll)); err != nil {
			return state, err
		}
	}
}

// place brings the record up to date with the holder's attempts, and says where the next leg starts.
func (r *repository) place(ctx context.Context, task *record.Record, lastAttempt int) (record.Leg, error) {
	if err := r.catchUp(ctx, task, lastAttempt); err != nil {
		return record.Leg{}, err
	}
	var loss error
	if source := task.Source(); source != nil {
		loss = r.inspectLeg(ctx, task, source).Err
		switch {
		case loss != nil && !record.IsLoss(loss):
			return record.Leg{}, unreadable(source, loss)
		case errors.Is(loss, ErrMissing) && r.keptEarlierAttempt(ctx, task, source): // so no re-run wiped it
		case errors.Is(loss, ErrMissing) && source.RunID == task.Leg().RunID && (source.RunID == r.run.ID || lastAttempt > source.Attempt):
			loss = record.ErrWiped
		}
	}
	tip, err := r.tipOf(ctx, task)
	if err != nil {
		return record.Leg{}, err
	}
	if source := task.Source(); loss == nil && source != nil && !source.Delivered && tip != "" && tip != task.Leg().Tip() {
		loss = record.ErrOvertaken
	}
	task.Weigh(loss)
	return task.Next(tip, loss)
}

// keptEarlierAttempt reports whether the leg resumed one of its own run, whose checkpoints are still there.
func (r *repository) keptEarlierAttempt(ctx context.Context, task *record.Record, leg *record.Leg) bool {
	if leg.From == 0 {
		return false
	}
	from := &task.Legs[leg.From-1]
	return from.RunID == leg.RunID && r.inspect(ctx, placeOf(task, from)).Err == nil
}

// shutOut keeps a re-run of the holder's run job, which passes no admit, from working beside this run. That job
// starts and then reads the record, while this writes the record and then looks for a start: one sees the other.
func (r *repository) shutOut(ctx context.Context, task *record.Record, ended github.RunState) error {
	task.Closed = true
	if err := task.Save(ctx, r.git, fmt.Sprintf("Close leg %d", len(task.Legs))); err != nil {
		return err
	}
	now, err := r.api.Run(ctx, task.Leg().RunID)
	if err == nil && now != ended {
		return gitremote.ErrMoved
	}
	return err
}
