package leg

import (
	"context"
	"os"

	"github.com/surehand-dev/surehand/runner/internal/gate"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/gate/rules"
	"github.com/surehand-dev/surehand/runner/internal/gate/shell"
	"github.com/surehand-dev/surehand/runner/internal/workspace"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/internal/workspace/netgate"
	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
)

// executor runs the gate's calls in one sandbox.
type executor struct {
	*workspace.Sandbox
	network *netgate.Gate
	allowed netgate.Policy
}

func (e executor) Run(ctx context.Context, command process.Command, hold gate.Hold) (process.Result, error) {
	holding := e.allowed
	holding.Hold = hold
	e.network.SetPolicy(holding)
	defer e.network.SetPolicy(e.allowed) // which closes every connection
	return e.Exec(ctx, command)
}

// gateOver gives what all gates share. only, if any, are the tools that may run.
func (l *Leg) gateOver(box *workspace.Sandbox, only []string) (gate.Policy, gate.Parts) {
	parts := gate.Parts{Executor: executor{box, l.network, l.workPolicy()}, HTTP: l.HTTP, Progress: l.Progress, Redact: l.redact}
	if l.controlled() {
		parts.Guard = l.controls
	}
	if l.Journal.Spec.Ask && l.controlsRunCommands() {
		l.note("A question runs no command, so the controls with `run` did not apply.")
	}
	return gate.Policy{Place: l.placeOf(box), OnHost: l.onHost(), Rules: rules.Of(l.config), Only: only}, parts
}

// agentGate serves the task's own conversation.
func (l *Leg) agentGate(only ...string) *gate.Gate {
	policy, parts := l.gateOver(l.agent, only)
	policy.Threads, policy.Decisions, policy.Off = l.Threads, l.Memory.Decisions, l.GateOff
	parts.Keeper, parts.Person = l.Keeper, l.Person
	switch {
	case l.inPlace() && l.Journal.Spec.Ask:
	case l.inPlace():
		parts.Branch = l.ownBranch()
	default:
		parts.Saves, policy.Lost = l.saves(), l.lost
	}
	if l.Disposable {
		policy.Overtime = l.checkTime() // a leg that pauses runs no check, so its last command may have that time
	}
	return gate.New(l.Journal, policy, parts)
}

// sideGate refuses what would need a person, or act off the machine.
func (l *Leg) sideGate(side *journal.Journal, box *workspace.Sandbox, only ...string) *gate.Gate {
	policy, parts := l.gateOver(box, only)
	policy.Unattended = true
	return gate.New(side, policy, parts)
}

func (l *Leg) placeOf(box *workspace.Sandbox) shell.Place {
	if !l.onHost() {
		return shell.Place{Dir: box.Dir, Home: "/root", Scratch: "/tmp"}
	}
	return shell.Place{Dir: files.Resolve(box.Dir), Home: os.Getenv("HOME"), Scratch: files.Resolve(l.scratchDir())}
}
