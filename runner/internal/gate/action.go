package gate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/agent/httptool"
	"github.com/surehand-dev/surehand/runner/internal/agent/tools"
	"github.com/surehand-dev/surehand/runner/internal/gate/shell"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

// action is a call, and what can be known of it before it runs.
type action struct {
	model.Call
	caller Caller
	// Either err is set, or request for a declared tool, or else invocation.
	err        error
	request    *httptool.Request
	invocation tools.Invocation
	verdict    shell.Verdict
}

func (g *Gate) examine(call model.Call, caller Caller) action {
	if g.policy.Only != nil && !g.journal.OwnCall && !slices.Contains(g.policy.Only, call.Name) {
		return action{Call: call, err: fmt.Errorf("you are read-only, with the tools %s", strings.Join(g.policy.Only, ", "))}
	}
	a := g.classify(action{Call: call, caller: caller})
	// In a sandbox the network gate sees to commands, and lets them read.
	if a.err == nil && g.noRemote() && (a.request != nil && !a.readOnly() || g.policy.OnHost && a.verdict.Has(shell.Remote)) {
		a.err = errors.New("remote effects are switched off here")
	}
	return a
}

// noRemote also covers an attempt that may yet be thrown away.
func (g *Gate) noRemote() bool { return g.policy.Unattended || g.journal.Stages.Racing }

func (g *Gate) classify(a action) action {
	call := a.Call
	if g.journal.OwnCall || g.parts.HTTP.Has(call.Name) {
		return g.declared(call)
	}
	a.invocation, a.err = tools.Parse(call)
	switch {
	case a.err != nil:
	case call.Name == tools.Reply:
		a.invocation.Reply, a.err = g.vetReply(a.invocation.Reply)
		a.verdict = shell.Only(shell.Read)
	case call.Name == tools.Split && g.policy.Only == nil, call.Name == tools.Subagent && a.caller.Delegate == nil:
		a.err = fmt.Errorf("there is no tool named %q", call.Name)
	case call.Name == "bash":
		a.verdict = shell.Classify(a.invocation.Command, g.policy.Place)
	case a.invocation.ReadOnly:
		a.verdict = shell.Only(shell.Read)
	default:
		a.verdict = shell.Only(shell.Write)
		for _, path := range a.invocation.Targets() {
			if g.policy.OnHost && g.policy.Place.Outside(g.resolve(path)) {
				a.verdict.Outside = "it writes to " + g.resolve(path) + ", outside the workspace"
			}
		}
	}
	return a
}

// declared is a call of an HTTP tool or an MCP server.
func (g *Gate) declared(call model.Call) action {
	a, parse := action{Call: call, verdict: shell.Only(shell.Remote)}, g.parts.HTTP.Parse
	if g.journal.OwnCall {
		parse = g.parts.HTTP.ParseOwn
	}
	a.request, a.err = parse(call)
	if a.request.ReadOnly() {
		a.verdict = shell.Only(shell.Read)
	}
	return a
}

// resolve returns the file on the host that a write to path would change.
func (g *Gate) resolve(path string) string {
	return files.Resolve(files.Within(g.policy.Place.Dir, path))
}

func (a action) readOnly() bool { return a.verdict.Class == shell.Read }

// keyed reports whether all that the command sends carries an idempotency key. Code that we cannot read may send more.
func (a action) keyed() bool {
	return a.verdict.Keyed && !slices.ContainsFunc([]shell.Class{shell.Opaque, shell.Repeatable}, a.verdict.Has)
}
