package admit

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows/internal/command"
	"github.com/surehand-dev/surehand/workflows/internal/github"
	"github.com/surehand-dev/surehand/workflows/internal/record"
	"github.com/surehand-dev/surehand/workflows/internal/repo"
	"github.com/surehand-dev/surehand/workflows/internal/status"
)

// plan makes the requests and saves that the next leg's intent calls for. The holder has ended, and is in the record.
func (a *admission) plan(ctx context.Context, task *record.Record, ended github.RunState, answer result.Answer) (next record.Leg, err error) {
	in, err := a.intend(task, answer)
	if err == nil && in.actor != a.ask.Actor { // who did not start this run is authorised again
		err = a.access.authorise(ctx, in.actor)
	}
	if err == nil {
		next, err = a.handoff.place(ctx, task, ended.Attempt, in.due)
	}
	if err != nil {
		return next, a.drop(ctx, task, in.due, err)
	}
	decision, err := task.Decide(a.command.Effect, answer, in.actor)
	if err != nil {
		err = a.turnAway(ctx, task, err)
		if in.revived {
			err = errors.Join(err, status.ShowRefusal(ctx, a.repo, task, err)) // nobody watches this run
		}
		return next, err
	}
	settings, commit, err := a.access.legSettings(in.inputs)
	if err != nil {
		return next, a.drop(ctx, task, in.due, err)
	}
	agreed, err := in.agree(task, settings, commit)
	if err == nil && !in.own {
		err = repo.CloseLeg(ctx, a.repo.Git, a.repo.API, task, ended)
	}
	if err == nil && decision != nil {
		next, err = a.settle(ctx, task, ended, *decision, next)
	}
	if err != nil {
		return next, err
	}
	if err := a.brief(ctx, task, &next, in.due); err != nil {
		task.Closed = false
		return next, a.drop(ctx, task, in.due, err)
	}
	in.apply(task, &next, agreed)
	return next, nil
}

// settle stores a decision, which may change where the leg starts.
func (a *admission) settle(ctx context.Context, task *record.Record, ended github.RunState, decision result.Decision, next record.Leg) (record.Leg, error) {
	task.Settle(decision)
	if !task.PassOver(decision) {
		return next, nil
	}
	next, err := a.handoff.place(ctx, task, ended.Attempt, nil)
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
	switch m := task.Legs.Merging(); {
	case due != nil && due.Verb != command.Resume:
		err = a.demandOpen(ctx, task, due)
		if err == nil {
			err = a.briefing.takeUp(ctx, task, next, *due)
		}
	case m != nil && !task.Leg().Delivered && next.Base != m.Draft:
		err = a.briefing.takeUp(ctx, task, next, task.Legs.Request().Ask)
	}
	if err == nil && due != nil {
		task.Inbox.Queue = task.Inbox.Queue[1:]
	}
	return err
}

// demandOpen keeps a request that has waited from being paid for after its pull request has ended.
func (a *admission) demandOpen(ctx context.Context, task *record.Record, due *record.Ask) error {
	if task.PullRequest == nil || a.pull != nil && due.Key == a.ask.Key {
		return nil
	}
	pull, err := a.repo.API.Pull(ctx, task.PullRequest.Number)
	if err == nil && pull.Closed {
		return unfit{fmt.Errorf("pull request %d has been merged or closed; ask again on an issue, or on a pull request that is open", pull.Number)}
	}
	return err
}

// drop deals with a leg that could not be started. The person is told by a reply if this run is their comment's, and
// otherwise in the status comment. A request that can never run, or whose refusal they are about to read, is removed.
func (a *admission) drop(ctx context.Context, task *record.Record, due *record.Ask, why error) error {
	removed := due != nil && (due.Key == a.ask.Key || errors.As(why, new(unfit)) || errors.As(why, new(stranger)))
	if removed {
		task.Inbox.Queue = task.Inbox.Queue[1:]
	}
	if err := task.Save(ctx, a.repo.Git, "Turn a request away"); err != nil {
		return err
	}
	if removed && due.Key != a.ask.Key && task.Due() != nil {
		notice := status.Paragraphs("**Surehand dropped a kept request.**", result.Quote(status.AskText(*due, 300)+"\n"+why.Error(), status.MaxQuoteBytes))
		_, err := a.repo.API.PostOnce(ctx, task.Status.Number, "surehand refused "+due.Key, task.Legs[0].Started, notice)
		return cmp.Or(err, errPassedOver)
	}
	if a.event != nil {
		return why
	}
	return errors.Join(why, status.ShowRefusal(ctx, a.repo, task, why))
}

// turnAway keeps what was found out on the way, so that the record shows what the task waits for.
func (a *admission) turnAway(ctx context.Context, task *record.Record, why error) error {
	return cmp.Or(task.Save(ctx, a.repo.Git, fmt.Sprintf("End leg %d", len(task.Legs))), why)
}

// errPassedOver means that a kept request was dropped, and that the one behind it is due.
var errPassedOver = errors.New("a kept request was dropped")
