package gate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/files"
	"github.com/surehand-dev/surehand/runner/internal/httptool"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/internal/shell"
	"github.com/surehand-dev/surehand/runner/internal/tools"
)

// action is a call, and what can be known of it before it runs.
type action struct {
	model.Call
	// Either err is set, or request for a declared tool, or else invocation.
	err        error
	request    *httptool.Request
	invocation tools.Invocation
	verdict    shell.Verdict
}

func (g *Gate) examine(call model.Call) action {
	if g.Only != nil && !slices.Contains(g.Only, call.Name) {
		return action{Call: call, err: fmt.Errorf("you are read-only, with the tools %s", strings.Join(g.Only, ", "))}
	}
	a := g.classify(call)
	// In a sandbox the network gate sees to commands, and lets them read.
	if a.err == nil && g.NoRemote && (a.request != nil || g.OnHost && a.verdict.Has(shell.Remote)) {
		a.err = errors.New("remote effects are switched off here")
	}
	return a
}

func (g *Gate) classify(call model.Call) action {
	a := action{Call: call}
	if g.HTTP.Has(call.Name) {
		a.request, a.err = g.HTTP.Parse(call)
		a.verdict = only(shell.Remote)
		return a
	}
	switch a.invocation, a.err = tools.Parse(call); {
	case a.err != nil:
	case call.Name == tools.Reply:
		a.invocation.Reply, a.err = g.vetReply(a.invocation.Reply)
		a.verdict = only(shell.Read)
	case call.Name == tools.Split && g.Only == nil, call.Name == tools.Subagent && g.Delegate == nil:
		a.err = fmt.Errorf("there is no tool named %q", call.Name)
	case call.Name == "bash":
		a.verdict = shell.Classify(a.invocation.Command, g.Place)
	case a.invocation.ReadOnly:
		a.verdict = only(shell.Read)
	default:
		a.verdict = only(shell.Write)
		if g.OnHost && g.Place.Outside(g.target(a)) {
			a.verdict.Outside = "it writes to " + g.target(a) + ", outside the workspace"
		}
	}
	return a
}

func only(class shell.Class) shell.Verdict {
	return shell.Verdict{Class: class, Classes: []shell.Class{class}}
}

// target is the file on the host that a write or an edit would change.
func (g *Gate) target(a action) string {
	return files.Resolve(files.Within(g.Place.Dir, a.invocation.Path))
}

func (a action) readOnly() bool { return a.verdict.Class == shell.Read }

// keyed reports whether all that the command sends carries an idempotency key. Code that we cannot read may send more.
func (a action) keyed() bool {
	return a.verdict.Keyed && !slices.ContainsFunc([]shell.Class{shell.Opaque, shell.Repeatable}, a.verdict.Has)
}
