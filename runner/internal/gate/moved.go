package gate

import (
	"strings"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/gate/shell"
)

// missesInputs reports whether a weighty command, written for another sandbox, may need files that did not come along.
// Run as it is, `npm publish` would ship an empty dist.
func (g *Gate) missesInputs(effect *journal.Effect, a action) bool {
	if !g.moved || a.Name != "bash" || !effect.Approved && !effect.Remote && !a.Verdict.Has(shell.Remote) {
		return false
	}
	return len(g.policy.Lost) > 0 || strings.Contains(a.Invocation.Command, "TMPDIR") || !g.policy.OnHost && strings.Contains(a.Invocation.Command, g.policy.Place.Scratch+"/")
}

func (g *Gate) whatIsGone() string {
	return "the sandbox is new, and these did not move with the work: " + strings.Join(append([]string{"the scratch folder"}, g.policy.Lost...), ", ")
}

// sendBack lets the agent make the inputs again. An approval that was not used waits for the same call.
func (g *Gate) sendBack(effect *journal.Effect) {
	advice := ". Make again what it needs, then make exactly the same call"
	if effect.Approved {
		advice += ", whose approval still stands"
	}
	if effect.State != ledger.Intended {
		g.journal.Step(effect.Number, ledger.Started, journal.Step{})
	}
	g.finish(effect, journal.Step{Answer: notRun(g.whatIsGone() + advice), SentBack: true})
}
