package admit

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows/internal/command"
	"github.com/surehand-dev/surehand/workflows/internal/github"
	"github.com/surehand-dev/surehand/workflows/internal/record"
	"github.com/surehand-dev/surehand/workflows/internal/repo"
	"github.com/surehand-dev/surehand/workflows/internal/status"
)

// plan says what the next leg does, for whom and from where. The holder has ended, and is folded in.
func (a *admission) plan(ctx context.Context, task *record.Record, ended github.RunState, answer result.Answer) (next record.Leg, err error) {
	holder, own := *task.Leg(), task.Leg().RunID == a.repo.Run.ID
	var due *record.Ask
	if !own && answer == "" && a.deadRun == 0 {
		due = task.Due()
	}
	carriesOn := due == nil || due.Verb == command.Resume
	if holder.Denied && carriesOn && !own {
		return next, a.drop(ctx, task, due, unfit{errDenied})
	}
	actor, err := a.onBehalfOf(ctx, holder, due)
	if err != nil {
		return next, a.drop(ctx, task, due, err)
	}
	if next, err = a.handoff.place(ctx, task, ended.Attempt, due); err != nil {
		return next, a.drop(ctx, task, due, err)
	}
	decision, err := task.Decide(a.command.Effect, answer, actor)
	if err != nil {
		if err = a.turnAway(ctx, task, err); a.deadRun != 0 {
			err = errors.Join(err, status.ShowRefusal(ctx, a.repo, task, err)) // nobody watches this run
		}
		return next, err
	}
	inputs := a.inputsFor(task, due)
	settings, commit, err := a.access.legSettings(ctx, inputs)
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
		if err := repo.CloseLeg(ctx, a.repo.Git, a.repo.API, task, ended); err != nil {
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
	if next.Request == nil {
		task.OnlyCheck(&next)
	}
	next.Remark = strings.TrimSpace(next.Remark + task.Forfeit(task.Source()))
	task.Inputs, task.Config, task.ConfigCommit = inputs, settings, commit
	next.Actor, next.Revived, next.Denied = actor, a.deadRun != 0, denied
	next.Automatic = next.Revived || holder.Continues && due == nil && answer == "" && !own
	return next, nil
}

// onBehalfOf returns the person whose leg comes next. One who did not start this run is authorised again.
func (a *admission) onBehalfOf(ctx context.Context, holder record.Leg, due *record.Ask) (actor string, err error) {
	actor = a.ask.Actor
	if due != nil {
		actor = due.Actor
	} else if github.IsBot(actor) {
		actor = holder.Actor
	}
	if actor != a.ask.Actor {
		err = a.access.authorise(ctx, actor)
	}
	return actor, err
}

// settle stores a decision, which may change where the leg starts.
func (a *admission) settle(ctx context.Context, task *record.Record, ended github.RunState, decision result.Decision, next record.Leg) (record.Leg, error) {
	if task.Settle(decision); !task.PassOver(decision) {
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
	switch m := task.Merging(); {
	case due != nil && due.Verb != command.Resume:
		if err = a.demandOpen(ctx, task, due); err == nil {
			err = a.briefing.takeUp(ctx, task, next, *due)
		}
	case m != nil && !task.Leg().Delivered && next.Base != m.Draft:
		err = a.briefing.takeUp(ctx, task, next, task.Request().Ask)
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
