package gate

import (
	"context"
	"strings"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/internal/agent/tools"
	"github.com/surehand-dev/surehand/runner/internal/failpoint"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/gate/probe"
	"github.com/surehand-dev/surehand/runner/internal/gate/shell"
)

// plan says how a crash during the action would be settled.
func (g *Gate) plan(effect *journal.Effect, a action) journal.Step {
	step := journal.Step{OnCrash: journal.Rerun}
	switch {
	case a.err != nil || a.readOnly():
		return step
	case a.request != nil && !a.request.Recoverable():
		return journal.Step{OnCrash: journal.Ask, Remote: true, Why: "it may have reached its MCP server, and its result was never stored"}
	case a.request != nil:
		return journal.Step{OnCrash: journal.Resend, Remote: true}
	case !g.policy.OnHost:
		return step // until the network gate sees it reach out
	}
	step.Remote = a.Verdict.Has(shell.Remote)
	switch {
	case g.parts.Saves != "":
		escapes := step.Remote && !a.keyed() || a.Verdict.Has(shell.Opaque) || a.Verdict.Outside != ""
		if !escapes {
			return step
		}
	case a.Name == tools.Patch:
	case a.Name != "bash":
		content, err := a.Invocation.Written(g.resolve(a.Invocation.Path))
		if err != nil {
			return step // it will fail, and change nothing
		}
		step.Probe = probe.ForFile(g.resolve(a.Invocation.Path), content)
	case a.Verdict.Rerunnable():
		return step
	default:
		step.Probe = probe.ForCommand(a.Verdict, g.policy.Place.Dir, effect.ID)
	}
	step.OnCrash = journal.Probe
	if step.Probe == nil {
		step.OnCrash, step.Why = journal.Ask, "it was started and has no result, and nothing here can show what it did"
	}
	return step
}

// recover settles an effect that was in flight when a leg died.
func (g *Gate) recover(ctx context.Context, effect *journal.Effect, a action) error {
	failpoint.Reach("recovering", effect.Number)
	defer failpoint.Reach("recovered", effect.Number)
	switch {
	case g.policy.Off:
		g.parts.Progress.Detail("interrupted; the gate is off, so it runs again")
		return g.run(ctx, effect, a)
	case effect.OnCrash == journal.Rerun && effect.Remote && g.missesInputs(effect, a):
		g.unknown(effect, "it cannot be sent again as it was, because "+g.whatIsGone())
	case effect.OnCrash == journal.Rerun && g.missesInputs(effect, a):
		g.sendBack(effect)
	case effect.OnCrash == journal.Rerun:
		g.parts.Progress.Detail("interrupted; it is safe to run again")
		return g.run(ctx, effect, a)
	case effect.OnCrash == journal.Probe && effect.Probe != nil:
		return g.probe(ctx, effect, a)
	case effect.OnCrash == journal.Resend && a.request != nil && a.request.Recoverable():
		g.parts.Progress.Detail("interrupted; asking its server")
		return g.settle(ctx, effect, a, a.request.Recover(ctx, effect.ID))
	case effect.OnCrash == journal.Resend:
		g.unknown(effect, "it was started and has no result, and the config no longer declares its tool")
	default:
		g.unknown(effect, effect.Why)
	}
	return nil
}

func (g *Gate) probe(ctx context.Context, effect *journal.Effect, a action) error {
	finding, err := effect.Probe.Settle(ctx)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		g.unknown(effect, err.Error())
	case finding.State == probe.Landed:
		g.parts.Progress.Detail("interrupted, but it had landed: " + g.parts.Progress.Quote(finding.Text))
		g.finish(effect, journal.Step{Answer: &journal.Answer{
			Text: "[Surehand was interrupted during this call, and has checked that it took effect. Do not repeat it.]\n" + finding.Text}})
	case finding.State == probe.NotLanded:
		g.parts.Progress.Detail("interrupted before it took effect, so it runs now")
		return g.run(ctx, effect, a)
	default:
		g.unknown(effect, finding.Text)
	}
	return nil
}

func (g *Gate) unknown(effect *journal.Effect, why string) {
	g.journal.Step(effect.Number, ledger.Unknown, journal.Step{Why: g.parts.Redact.Replace(why)})
}

func (g *Gate) landedText() string {
	text := "[Surehand was interrupted during this call. A person has confirmed that it took effect, so do not repeat it. Its output is lost"
	if g.parts.Saves != "" {
		text += ", and so is anything that it changed in the workspace"
	}
	return text + ".]"
}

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
