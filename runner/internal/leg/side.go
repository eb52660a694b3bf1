package leg

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/surehand-dev/surehand/runner/internal/agent"
	"github.com/surehand-dev/surehand/runner/internal/agent/tools"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/result"
)

const (
	// sideSteps is when a side conversation is told to conclude. Five steps later it is given up.
	sideSteps  = 25
	maxRereads = 2
)

// errNoVerdict means that a side conversation gave no reply that could be used.
var errNoVerdict = errors.New("no usable reply")

// consult asks a read-only agent with a fresh context. If read refuses its last message, it may try again.
func (l *Leg) consult(ctx context.Context, role, choice, system, prompt string, read func(string) error) (string, error) {
	side := l.Journal.Side(role, agent.WithInstructions(system, l.beginning))
	side.Tell(prompt)
	return l.runSide(ctx, side, l.Pool.For(choice), tools.Named(tools.ReadOnly...), read)
}

// runSide returns the conversation's last message. Whatever is on offer, only tools.ReadOnly can run.
func (l *Leg) runSide(ctx context.Context, side *journal.Journal, pool *model.Pool, offered []model.Tool, read func(string) error) (string, error) {
	g := l.sideGate(side, l.agent, tools.ReadOnly...)
	loop := l.loop(side, g, pool, offered)
	loop.Relayed = false
	steps, rereads := 0, 0
	loop.BeforeRequest = func(context.Context) error {
		if steps++; steps == sideSteps {
			side.Tell("You have read enough. Give your final message now.")
		} else if steps > sideSteps+5 {
			return fmt.Errorf("the %s gave %w in %d steps", side.Role, errNoVerdict, sideSteps+5)
		}
		return nil
	}
	loop.Objection = func(context.Context) (string, error) {
		if read == nil {
			return "", nil
		}
		fault := read(l.lastWords(side))
		if rereads++; fault == nil {
			return "", nil
		} else if rereads > maxRereads {
			return "", fmt.Errorf("the %s gave %w: %w", side.Role, errNoVerdict, fault)
		}
		return fmt.Sprintf("Your message cannot be used: %v. Send it again, ending with the JSON object.", fault), nil
	}
	err := loop.Run(ctx)
	if stop, stopped := errors.AsType[*agent.Stop](err); stopped && l.Disposable && l.Journal.PolicyStop == "" && !time.Now().Before(l.clock.Deadline) {
		stop.Ending = result.Paused // as for the agent itself, the next leg goes on
	}
	return l.lastWords(side), err
}

// sideAnswer tells the agent that called for a side conversation when that came to nothing.
func sideAnswer(said string, err error) (string, error) {
	if errors.Is(err, errNoVerdict) {
		return "Error: " + err.Error() + ".", nil
	}
	return said, err
}

func (l *Leg) lastWords(j *journal.Journal) string {
	return l.redact.Replace(j.Messages[len(j.Messages)-1].Text)
}
