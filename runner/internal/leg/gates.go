package leg

import (
	"context"
	"os"

	"github.com/surehand-dev/surehand/runner/internal/gate"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/gate/shell"
	"github.com/surehand-dev/surehand/runner/internal/workspace"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

func (l *Leg) newGate(j *journal.Journal, box *workspace.Sandbox) *gate.Gate {
	g := &gate.Gate{Journal: j, Sandbox: box, HTTP: l.HTTP, Progress: l.Progress, Redact: l.redact, Deadline: l.clock.Deadline,
		Place: l.placeOf(box), OnHost: l.onHost(), Ask: l.config.Ask}
	if l.controlled() {
		g.Guard = l.controls
	}
	if l.Journal.Spec.Ask && l.controlsRunCommands() {
		l.note("A question runs no command, so the controls with `run` did not apply.")
	}
	return g
}

// agentGate serves the task's own conversation.
func (l *Leg) agentGate() *gate.Gate {
	g := l.newGate(l.Journal, l.agent)
	g.Keeper, g.SetHold, g.Threads = l.Keeper, l.setHold, l.Threads
	g.Decisions, g.Person = l.Memory.Decisions, l.Person
	g.Off, g.NoRemote = l.GateOff, l.Journal.Stages.Racing
	switch {
	case l.inPlace() && l.Journal.Spec.Ask:
	case l.inPlace():
		g.Branch, g.OnBranch = l.ownBranch().name, l.ownBranch().need
	default:
		g.Saves, g.Lost, g.Moved = l.saves(), l.lost, len(l.Journal.Unanswered) > 0
	}
	if l.Disposable {
		// A leg that pauses runs no check, so its last command may have that time.
		g.Deadline = g.Deadline.Add(l.checkTime())
	}
	return g
}

// sideGate refuses what would need a person, or act off the machine.
func (l *Leg) sideGate(side *journal.Journal, box *workspace.Sandbox) *gate.Gate {
	g := l.newGate(side, box)
	g.Unattended, g.NoRemote = true, true
	g.SetHold = func(func(context.Context, string) error) { l.setHold(nil) }
	return g
}

func (l *Leg) setHold(hold func(context.Context, string) error) {
	policy := l.workPolicy()
	if !l.Journal.Stages.Racing { // with no hold, effect hosts are refused
		policy.Hold = hold
	}
	l.network.SetPolicy(policy)
}

func (l *Leg) placeOf(box *workspace.Sandbox) shell.Place {
	if !l.onHost() {
		return shell.Place{Dir: box.Dir, Home: "/root", Scratch: "/tmp"}
	}
	return shell.Place{Dir: files.Resolve(box.Dir), Home: os.Getenv("HOME"), Scratch: files.Resolve(l.scratchDir())}
}
