// Package agent is the loop: ask the model, pass its calls through the gate, and stop when it is done or must.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/failpoint"
	"github.com/surehand-dev/surehand/runner/internal/gate"
	"github.com/surehand-dev/surehand/runner/internal/journal"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/internal/progress"
	"github.com/surehand-dev/surehand/runner/result"
)

const maxStumbles = 3

// Stop says why the agent did not finish.
type Stop struct {
	Ending result.Ending
	Reason string
	// ResumeAt is when a provider's limit is over, if time alone will lift it.
	ResumeAt time.Time
}

func (s *Stop) Error() string { return s.Reason }

// ErrWaiting stops a leg that needs a person.
var ErrWaiting = &Stop{Ending: result.Paused, Reason: "It waits for your answer."}

// Agent works on the conversation in Journal.
type Agent struct {
	Journal  *journal.Journal
	Gate     *gate.Gate
	Model    model.Model
	Tools    []model.Tool
	Progress *progress.Printer
	Budget   config.Budget
	Deadline time.Time
	// Relayed means that another leg can follow on another machine. The time limit is then a pause, and the agent keeps a baton.
	Relayed bool
	// Pause takes a reason to stop after the current step.
	Pause <-chan string
	// Objection is asked when the agent says that it is done. An answer other than "" sends it back to work.
	Objection func(context.Context) (string, error)

	steps    int
	stumbles int
	// window is the model's context size, or less once the provider has refused that much.
	window        int
	circles       circles
	askedForBaton bool
}

// Run returns nil when the agent has finished, a *Stop when it was stopped, and any other error for a fault.
func (a *Agent) Run(ctx context.Context) error {
	a.window = a.Model.Window()
	for {
		done, err := a.step(ctx)
		if errors.Is(err, gate.ErrWaiting) {
			err = ErrWaiting
		} else if errors.Is(err, gate.ErrCutShort) {
			err = cmp.Or(a.inTime(), err)
		}
		if stop, stopped := errors.AsType[*Stop](err); stopped && stop.Ending == result.Paused {
			a.takeLeave(ctx)
		}
		if done || err != nil {
			return err
		}
	}
}

func (a *Agent) step(ctx context.Context) (done bool, err error) {
	if a.Journal.Finished() {
		return a.conclude(ctx)
	}
	if err := a.answerCalls(ctx); err != nil {
		return false, err
	}
	if err := a.withinLimits(); err != nil {
		return false, err
	}
	reply, err := a.ask(ctx)
	if err != nil {
		return false, err
	}
	failpoint.Reach("replied", len(a.Journal.Effects)+1)
	return false, a.consider(reply)
}

func (a *Agent) answerCalls(ctx context.Context) error {
	for len(a.Journal.Unanswered) > 0 {
		if err := a.mayGoOn(); err != nil {
			return err
		}
		if err := a.Gate.Next(ctx); err != nil {
			return err
		}
	}
	switch repeats := a.circles.observe(a.Journal.Effects); {
	case repeats >= stopRepeats:
		return &Stop{Ending: result.Other, Reason: fmt.Sprintf("The agent was going in circles: it made the same calls %d times, with the same results. "+
			"Give it more detail, or a stronger model.", repeats)}
	case repeats == warnRepeats:
		a.Journal.Tell(circlesWarning)
	}
	return nil
}

func (a *Agent) withinLimits() error {
	if cost := a.Journal.Used().CostUSD; cost != nil && a.Budget.TaskUSD > 0 && *cost >= a.Budget.TaskUSD {
		return &Stop{Ending: result.Limit, Reason: fmt.Sprintf("The task has spent $%.2f, and budget.task_usd is %g.", *cost, a.Budget.TaskUSD)}
	}
	if a.steps >= a.Budget.Steps {
		return &Stop{Ending: result.Limit, Reason: fmt.Sprintf("The agent reached the limit of %d steps (budget.steps).", a.Budget.Steps)}
	}
	return a.mayGoOn()
}

func (a *Agent) mayGoOn() error {
	select {
	case reason := <-a.Pause:
		return &Stop{Ending: result.Paused, Reason: reason}
	default:
		return a.inTime()
	}
}

func (a *Agent) inTime() error {
	if time.Now().Before(a.Deadline) {
		return nil
	}
	stop := &Stop{Ending: result.Limit, Reason: fmt.Sprintf("The agent reached the time limit of %g minutes (budget.minutes).", a.Budget.Minutes)}
	if a.Relayed {
		stop.Ending = result.Paused
	}
	return stop
}

// ask gets the next message and adds it to the journal.
func (a *Agent) ask(ctx context.Context) (model.Reply, error) {
	ctx, cancel := context.WithDeadline(ctx, a.Deadline)
	defer cancel()
	a.steps++
	a.compactIfFull()
	for {
		if err := a.Journal.Commit(); err != nil {
			return model.Reply{}, err
		}
		a.Progress.Busy("waiting for the model")
		reply, err := a.Model.Complete(ctx, a.request())
		if err == nil {
			a.Journal.Note(journal.Note{Message: &reply.Message, Usage: &reply.Usage})
			return reply, nil
		}
		var failure *model.Error
		switch {
		case a.inTime() != nil:
			return reply, a.inTime()
		case !errors.As(err, &failure):
			return reply, err
		case failure.Kind != model.Overflow || !a.compactAfterOverflow():
			return reply, stopFor(failure)
		}
	}
}

func (a *Agent) request() model.Request {
	return model.Request{System: a.Journal.System, Tools: a.Tools, Messages: view(a.Journal.Messages, a.Journal.Compaction), CacheKey: a.Journal.Task}
}

func stopFor(failure *model.Error) *Stop {
	switch failure.Kind {
	case model.RateLimit, model.DailyCap:
		wait := cmp.Or(failure.RetryAfter, time.Minute)
		if failure.Kind == model.DailyCap {
			wait = cmp.Or(failure.RetryAfter, 24*time.Hour)
		}
		return &Stop{Ending: result.Limit, Reason: failure.Error(), ResumeAt: time.Now().Add(wait).UTC().Truncate(time.Second)}
	case model.NoCredit:
		return &Stop{Ending: result.Limit, Reason: failure.Error()}
	default:
		return &Stop{Ending: result.Other, Reason: failure.Error()}
	}
}

func (a *Agent) consider(reply model.Reply) error {
	message := reply.Message
	if reply.CutOff || len(message.Calls) == 0 && strings.TrimSpace(message.Text) == "" {
		return a.stumble(reply)
	}
	a.stumbles = 0
	if len(message.Calls) > 0 {
		a.Progress.Thought(message.Text)
	}
	return nil
}

// conclude reports whether the agent's last word ends the work.
func (a *Agent) conclude(ctx context.Context) (done bool, err error) {
	if err := a.Journal.Commit(); err != nil {
		return false, err
	}
	objection, err := a.Objection(ctx)
	if objection == "" && err == nil {
		objection, err = a.wantBaton()
	}
	if objection != "" {
		a.Journal.Tell(objection)
	}
	return objection == "", err
}

// stumble answers a reply that was cut off or empty.
func (a *Agent) stumble(reply model.Reply) error {
	switch {
	case len(a.Journal.Unanswered) > 0:
		for len(a.Journal.Unanswered) > 0 {
			a.Gate.Refuse("your message was cut off at the output limit. Send it again in smaller parts")
		}
	case reply.CutOff:
		a.Journal.Tell("Your message was cut off at the output limit. Go on, and be briefer.")
	default:
		a.Journal.Tell("Your message was empty. Call a tool, or say what you did if you are finished.")
	}
	if a.stumbles++; a.stumbles > maxStumbles {
		return &Stop{Ending: result.Other, Reason: fmt.Sprintf("The model's last %d replies were empty or cut off. Try another model.", a.stumbles)}
	}
	return nil
}
