package gate

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/internal/failpoint"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/gate/rules"
	"github.com/surehand-dev/surehand/runner/internal/gate/shell"
)

// hold keeps one command's connections to effect hosts waiting until a crash could no longer forget them.
// It uses the journal from the network gate's goroutines, while the leg's own waits for the command.
type hold struct {
	gate   *Gate
	effect *journal.Effect
	action action

	mu             sync.Mutex
	ended, cleared bool
	refusal        string
	// forbidden is kept, so that a command that tries again is one objection.
	forbidden error
}

func (h *hold) clear(_ context.Context, host string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.ended {
		return errors.New("the command has ended")
	}
	if h.cleared {
		return nil
	}
	if h.forbidden == nil {
		h.forbidden = h.permit(host)
	}
	err := h.forbidden
	if err == nil {
		err = h.record(host)
	}
	if err != nil {
		h.refusal = fmt.Sprintf("\n[the connection to %s was refused: %v]", host, err)
		return err
	}
	h.cleared = true
	return nil
}

// permit applies the rules for remote calls to a command whose text did not show that it is one.
func (h *hold) permit(host string) error {
	g := h.gate
	var block, ask string
	if g.parts.Guard != nil && !h.action.Verdict.Has(shell.Remote) {
		block, ask = g.parts.Guard.Connecting(host, h.effect.Approved)
	}
	ask = rules.Reasons(g.policy.Rules.Asking().CoversConnection(host), ask)
	switch {
	case block != "":
		return errors.New(block)
	case ask == "" || h.effect.Approved:
		return nil
	}
	g.turnedAway[journal.Digest(h.effect.Call)] = ask
	return errors.New("remote effects need a person's approval. To ask for it, make exactly the same call again")
}

func (h *hold) record(host string) error {
	g := h.gate
	step := journal.Step{Remote: true, OnCrash: journal.Ask, Why: "it connected to " + host + ", and its result was never stored"}
	if h.action.keyed() {
		step.OnCrash = journal.Rerun
	}
	g.journal.Step(h.effect.Number, ledger.Started, step)
	if err := g.journal.Commit(); err != nil {
		return err
	}
	failpoint.Reach("held", h.effect.Number)
	return g.storeIntent(h.effect)
}

// end reports whether any connection was let through, and what the model should know of those that were not.
func (h *hold) end() (reached bool, refusal string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.ended = true
	return h.cleared, h.refusal
}
