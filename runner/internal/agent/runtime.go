package agent

import (
	"context"
	"errors"

	"github.com/surehand-dev/surehand/runner/internal/failpoint"
	"github.com/surehand-dev/surehand/runner/internal/gate"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/model"
)

// Runtime carries on the conversation with the model. The built-in one is the Agent itself.
type Runtime interface {
	// Turn goes on from where the journal stands, and adds at least one message of the model's to it.
	Turn(ctx context.Context) error
}

// ErrOverflow is for another program to cure, by compacting its own conversation.
var ErrOverflow = errors.New("prompt is too long: it exceeds the context window")

// Forward sends another program's request under the limits, budgets and failover of our own.
func (a *Agent) Forward(ctx context.Context, raw *model.Raw) (model.Reply, error) {
	if err := a.withinLimits(); err != nil {
		return model.Reply{}, err
	}
	reply, err := a.persist(ctx, func() model.Request { return model.Request{Raw: raw} }, func(*model.Error) (bool, error) { return false, ErrOverflow })
	if err != nil {
		return reply, err
	}
	a.Journal.Note(journal.Note{Usage: &reply.Usage})
	return reply, a.Journal.Commit()
}

// Perform takes one call of another program's through the gate. What the controls have to say follows it in the journal.
func (a *Agent) Perform(ctx context.Context, said string, call model.Call, lend gate.Lend) error {
	a.unusable = 0
	a.Progress.Thought(said)
	a.Journal.Note(journal.Note{Message: &model.Message{Role: model.Assistant, Text: said, Calls: []model.Call{call}}})
	failpoint.Reach("replied", len(a.Journal.Effects)+1)
	if err := a.answerCalls(ctx, lend); err != nil {
		return err
	}
	return a.BeforeRequest(ctx)
}
