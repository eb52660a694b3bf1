package workflows

import (
	"context"
	"errors"
	"fmt"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows/internal/command"
	"github.com/surehand-dev/surehand/workflows/internal/github"
	"github.com/surehand-dev/surehand/workflows/internal/record"
)

// errBusy is in the refusal of a task whose holder is still at work.
var errBusy = errors.New("is still being worked on")

// errPassedOver means that a kept request was dropped, and that the one behind it is due.
var errPassedOver = errors.New("a kept request was dropped")

// resume gives the task's next leg to this run.
func (a *admission) resume(ctx context.Context, task *record.Record) error {
	run, holder := a.run, *task.Leg()
	own, answer := holder.RunID == run.ID, a.command.Answer
	if own && run.Attempt <= holder.Attempt {
		return nil
	}
	if task.Knows(run.ID) {
		if err := task.HeldBy(run.ID); err != nil {
			return err
		}
		answer, a.answer = "", "" // the earlier attempt has stored it
	}
	switch {
	case a.deadRun != 0 && (holder.RunID != a.deadRun || !task.Revivable()):
		return notRevivable
	case a.deadRun == 0 && isBot(a.ask.Actor) && (own || !holder.Continues && task.Due() == nil):
		return noWork("The task has no automatic leg to start, so this run does nothing.")
	case (answer != "" || a.answer != "") && a.event != nil && a.event.At.Before(holder.Started):
		return errors.New("that answer was written before the task's latest leg began, so it may be meant for another question; see the status comment, and answer again")
	}
	ended := github.RunState{Attempt: run.Attempt - 1, Ended: true}
	if !own {
		var err error
		if ended, err = a.awaitEnd(ctx, task); errors.Is(err, errBusy) && a.event != nil {
			return a.whileBusy(ctx, task)
		} else if a.deadRun != 0 && (ended.Cancelled || errors.Is(err, errBusy)) {
			return notRevivable
		} else if err != nil {
			return err
		}
	}
	if err := a.catchUp(ctx, task, ended.Attempt); err != nil {
		return err
	}
	if !own && a.event != nil && a.wantsWork() && len(task.Needs) > 0 {
		return a.keep(ctx, task, false)
	}
	var rounds []record.Round
	if a.answer != "" {
		round, err := task.NewRound(a.answer, a.ask.Actor)
		if err != nil {
			return a.turnAway(ctx, task, err)
		}
		rounds = append(rounds, round)
	}
	next, err := a.plan(ctx, task, ended, answer)
	for errors.Is(err, errPassedOver) {
		next, err = a.plan(ctx, task, ended, answer)
	}
	if err != nil {
		return err
	}
	next.RunID, next.Attempt = run.ID, run.Attempt
	task.Rounds = append(task.Rounds, rounds...)
	if task.Requester == "" { // a laptop, which knows no login, opened the task
		task.Requester = next.Actor
	}
	task.Admit(next)
	return task.Save(ctx, a.git, fmt.Sprintf("Admit leg %d", len(task.Legs)))
}

// whileBusy keeps a comment for the next leg. An answer cannot be kept: it would be given before its question.
func (a *admission) whileBusy(ctx context.Context, task *record.Record) error {
	if a.command.Answer != "" || a.answer != "" {
		return fmt.Errorf("task %s is at work, and has no question open; answer when its status comment asks", task.ID)
	}
	if !task.Queued(a.ask.Key) {
		if err := a.enqueue(task); err != nil {
			return err
		}
	}
	return a.keep(ctx, task, true)
}

// plan says what the next leg does, for whom and from where. The holder has ended, and is folded in.
func (a *admission) plan(ctx context.Context, task *record.Record, ended github.RunState, answer result.Answer) (next record.Leg, err error) {
	holder, own := *task.Leg(), task.Leg().RunID == a.run.ID
	var due *record.Ask
	if !own && answer == "" && a.deadRun == 0 {
		due = task.Due()
	}
	carriesOn := due == nil || due.Verb == command.Resume
	if holder.Denied && carriesOn && !own {
		return next, a.drop(ctx, task, due, unfit{errDenied})
	}
	actor := a.ask.Actor
	if due != nil {
		actor = due.Actor
	} else if isBot(actor) {
		actor = holder.Actor
	}
	if actor != a.ask.Actor {
		if err := a.authorise(ctx, actor); err != nil {
			return next, a.drop(ctx, task, due, err)
		}
	}
	if next, err = a.place(ctx, task, ended.Attempt, due); err != nil {
		return next, a.drop(ctx, task, due, err)
	}
	decision, err := task.Decide(a.command.Effect, answer, actor)
	if err != nil {
		if err = a.turnAway(ctx, task, err); a.deadRun != 0 {
			err = errors.Join(err, a.showRefusal(ctx, task, err)) // nobody watches this run
		}
		return next, err
	}
	inputs := a.inputsFor(task, due)
	settings, commit, err := a.settings(ctx, inputs)
	if err != nil {
		return next, a.drop(ctx, task, due, err)
	}
	denied := task.PlanWaits() && answer == result.Deny || holder.Denied && carriesOn
	if denied || task.PlanWaits() && answer != result.Approve {
		if !denied && a.ask.Preset != "" && a.ask.Preset != task.Config.Preset {
			return next, errors.New("a plan waits for approval, so the preset cannot be changed; approve or deny the plan first")
		}
		// Under another preset, the plan might need no approval.
		inputs.Preset, settings.Preset, settings.Presets = task.Inputs.Preset, task.Config.Preset, task.Config.Presets
	}
	if answer == result.Approve && settings.GitHub.OtherApprover && task.AskedBy(actor) {
		return next, fmt.Errorf("%q asked for this work, and github.other_approver in %s wants someone else to approve its plans and calls", actor, config.Path)
	}
	if !own {
		if err := closeLeg(ctx, a.git, a.api, task, ended); err != nil {
			return next, err
		}
	}
	if decision != nil {
		if next, err = a.settle(ctx, task, ended, *decision, next); err != nil {
			return next, err
		}
	}
	if err := a.brief(ctx, task, &next, due); err != nil {
		task.Closed = false
		return next, a.drop(ctx, task, due, err)
	}
	task.Inputs, task.Config, task.ConfigCommit = inputs, settings, commit
	next.Actor, next.Revived, next.Denied = actor, a.deadRun != 0, denied
	next.Automatic = next.Revived || holder.Continues && answer == "" && !own
	return next, nil
}

// settle stores a decision, which may change where the leg starts.
func (a *admission) settle(ctx context.Context, task *record.Record, ended github.RunState, decision result.Decision, next record.Leg) (record.Leg, error) {
	if task.Settle(decision); !task.PassOver(decision) {
		return next, nil
	}
	next, err := a.place(ctx, task, ended.Attempt, nil)
	if err != nil {
		return next, err
	}
	// The earlier leg's checkpoint may be lost too.
	if _, err := task.Decide("", "", decision.By); err != nil {
		return next, a.turnAway(ctx, task, err)
	}
	return next, nil
}

// brief hands the leg the request that is due, or makes a merge again that has lost its place.
func (a *admission) brief(ctx context.Context, task *record.Record, next *record.Leg, due *record.Ask) (err error) {
	switch m := task.Merging(); {
	case due != nil && due.Verb != command.Resume:
		err = a.takeUp(ctx, task, next, *due)
	case m != nil && !task.Leg().Delivered && next.Base != m.Draft:
		err = a.takeUp(ctx, task, next, task.Request().Ask)
	}
	if err == nil && due != nil {
		task.Inbox.Queue = task.Inbox.Queue[1:]
	}
	return err
}
