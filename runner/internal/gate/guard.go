package gate

import (
	"context"
	"errors"

	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
)

// ErrNotPutBack means that the workspace has what it must not, so that it may not be saved.
var ErrNotPutBack = errors.New("protected paths could not be put back")

// Guard applies the config's controls to calls.
type Guard interface {
	// Before is asked about a call that is well formed. It gives a reason to block it, or one to ask a person, or neither.
	Before(ctx context.Context, call Call) (block, ask string, err error)
	// Starting comes before each start of a call, and returns the patterns of files that a search must leave out.
	Starting(ctx context.Context, call Call) (hidden []string, err error)
	// Connecting is asked, while a command runs, before its first connection to an effect host. It answers as Before does.
	Connecting(host string, approved bool) (block, ask string)
	// After comes before the workspace is saved, and may add to the answer. The answer is recorded despite an error,
	// unless that is ErrNotPutBack.
	After(ctx context.Context, call Call, answer *journal.Answer) error
}

func (g *Gate) after(ctx context.Context, a action, answer *journal.Answer) error {
	if g.parts.Guard == nil || a.err != nil {
		return nil
	}
	return g.parts.Guard.After(ctx, a.Call, answer)
}
