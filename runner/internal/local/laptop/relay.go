package laptop

import (
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/agent/hookformat"
	"github.com/surehand-dev/surehand/runner/internal/gate"
	"github.com/surehand-dev/surehand/runner/internal/gate/controls"
	"github.com/surehand-dev/surehand/runner/internal/gate/shell"
)

// Relay looks after the task that is leased to the checkout at root, if any, and returns what the agent should hear of it.
type Relay func(root string, at Moment) (notice string, failure error)

// Moment says what a hook's event means for a leased task.
type Moment struct{ Prompted, Works, Stops, Listens bool }

// tend comes after the controls, whose verdict it never weakens.
func (h Harness) tend(relay Relay, p Project, kind string, ev hookformat.Event, v verdict) verdict {
	goesOn := v.halt+v.block == ""
	at := Moment{Prompted: isNewRequest(kind, ev), Works: v.writes, Stops: kind == atStop && goesOn}
	at.Listens = at.Stops || kind == afterTool || kind == atPrompt && goesOn && !h.flat
	notice, failure := relay(p.Root, at)
	if failure != nil {
		p.log("the lease was not looked after", failure)
	}
	switch {
	case notice == "":
	case at.Stops:
		v.block = controls.SentBack + notice
	default:
		v.tell = strings.TrimSpace(v.tell + "\n\n" + notice)
	}
	return v
}

// isNewRequest is false where a harness hands our own objection back as a prompt, which must not start the counts afresh.
func isNewRequest(kind string, ev hookformat.Event) bool {
	return kind == atPrompt && !strings.Contains(ev.Prompt, controls.SentBack)
}

func mayWrite(calls []gate.Call) bool {
	return slices.ContainsFunc(calls, func(call gate.Call) bool { return call.Verdict.Class != shell.Read })
}
