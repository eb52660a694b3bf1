package agent

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/surehand-dev/surehand/runner/internal/failpoint"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/model"
)

// Turn is the built-in Runtime: one request, and its reply in the journal.
func (a *Agent) Turn(ctx context.Context) error {
	reply, err := a.persist(ctx, func() model.Request {
		a.compactIfFull()
		return a.request()
	}, func(failure *model.Error) (bool, error) { return a.compactAfterOverflow(failure), nil })
	if err == nil {
		err = a.take(reply)
	}
	if err != nil {
		return err
	}
	failpoint.Reach("replied", len(a.Journal.Effects)+1)
	return a.Consider(reply)
}

// persist gets a reply from whichever deployment can give it. No call runs until a reply is whole, so a failover
// repeats nothing. shrink reports whether it has cured an overflow.
func (a *Agent) persist(ctx context.Context, next func() model.Request, shrink func(*model.Error) (bool, error)) (model.Reply, error) {
	a.steps++
	for {
		request := next()
		if err := a.Journal.Commit(); err != nil {
			return model.Reply{}, err
		}
		timely, cancel := context.WithDeadline(ctx, a.Deadline)
		reply, err := a.complete(timely, request)
		cancel()
		failure, known := errors.AsType[*model.Error](err)
		if err == nil {
			return reply, nil
		} else if stop := a.policyStop(); stop != nil {
			return reply, stop
		} else if late := a.inTime(); late != nil || !known {
			return reply, cmp.Or(late, err)
		}
		if failure.Kind == model.Overflow {
			if cured, err := shrink(failure); err != nil {
				return reply, err
			} else if cured {
				continue
			}
		}
		if err := a.failOver(ctx, failure); err != nil {
			return reply, err
		}
	}
}

func (a *Agent) request() model.Request {
	return model.Request{System: a.Journal.System, Tools: a.Tools, Messages: view(a.Journal.Messages, a.Journal.Compaction), CacheKey: a.Journal.Task}
}

// complete asks the current deployment, if the budgets allow, and labels the cost.
func (a *Agent) complete(ctx context.Context, request model.Request) (model.Reply, error) {
	m := &meter{budget: a.Budget, journal: a.Journal, deployment: a.Pool.Current()}
	if request.Raw != nil {
		m.input = request.Raw.Size / bytesPerToken
	} else {
		m.input = a.contextTokens()
	}
	request.Meter, request.Hurried = m, a.Pool.Hurried()
	request.OnPause = func(failure *model.Error, pause time.Duration) {
		if pause >= time.Second {
			a.Progress.Stage("%s. Asking again in %s.", failure.Cause(), pause.Round(time.Second))
		}
	}
	a.Progress.Busy("waiting for the model")
	reply, err := m.deployment.Complete(ctx, request)
	if failure, known := errors.AsType[*model.Error](err); known && failure.Kind == model.Policy {
		return reply, a.stopForGood(failure)
	}
	if err == nil {
		a.Pool.Worked()
		m.answered(&reply)
	}
	return reply, err
}

func (a *Agent) take(reply model.Reply) error {
	whole := model.Request{System: a.Journal.System, Tools: a.Tools, Messages: a.Journal.Messages}
	a.Journal.Note(journal.Note{Message: &reply.Message, Usage: &reply.Usage})
	if a.Record == nil {
		return nil
	}
	return a.Record(whole, reply)
}
