package leg

import (
	"context"
	"os"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/agent"
	"github.com/surehand-dev/surehand/runner/internal/files"
	"github.com/surehand-dev/surehand/runner/internal/gate"
	"github.com/surehand-dev/surehand/runner/internal/journal"
	"github.com/surehand-dev/surehand/runner/internal/shell"
	"github.com/surehand-dev/surehand/runner/internal/tools"
	"github.com/surehand-dev/surehand/runner/result"
)

// work lets the agent go on from wherever the journal stands.
func (l *Leg) work(ctx context.Context) error {
	place := l.place()
	l.brief(place)
	l.network.SetPolicy(l.workPolicy())
	builtin := tools.Definitions(tools.Extras{Baton: l.Disposable, Reply: len(l.Threads) > 0})
	loop := agent.Agent{
		Journal: l.Journal, Pool: l.Pool, Purse: l.purse, Tools: append(builtin, l.HTTP.Definitions()...), Progress: l.Progress,
		Gate: l.gate(place), Budget: l.config.Budget, Deadline: l.deadline, Relayed: l.Disposable, Pause: l.Pause, Objection: l.objection,
		Wait: l.Wait, Moved: l.moved,
	}
	if l.Recorder != nil {
		loop.Record = l.Recorder.Add
	}
	err := loop.Run(ctx)
	if err != nil {
		l.change = nil // measured before the agent's last steps
	}
	return err
}

func (l *Leg) moved(why string) {
	l.Progress.Stage("%s", why)
	l.note("%s", why)
}

func (l *Leg) place() shell.Place {
	if !l.onHost() {
		return shell.Place{Dir: l.agent.Dir, Home: "/root", Scratch: "/tmp"}
	}
	return shell.Place{Dir: files.Resolve(l.agent.Dir), Home: os.Getenv("HOME"), Scratch: files.Resolve(l.scratchDir())}
}

// brief tells the agent what it does not know yet.
func (l *Leg) brief(place shell.Place) {
	j := l.Journal
	setting := agent.Setting{Config: l.config, Dir: place.Dir, Scratch: place.Scratch, Relayed: l.Disposable, Reviewed: len(l.Threads) > 0}
	system := agent.SystemPrompt(setting, l.beginning)
	if system != j.System {
		j.Note(journal.Note{System: system})
		if len(j.Messages) > 0 {
			// Reasoning is bound to the prompt before it, and is not sent again after a compaction.
			compaction := j.Compaction
			compaction.At = len(j.Messages)
			j.Note(journal.Note{Compaction: &compaction})
		}
	}
	switch {
	case len(j.Messages) == 0:
		j.Tell(j.Spec.Text + agent.Handover(j.Inherited) + l.baselineAdvice())
	case j.Finished() && l.failedLastLeg():
		j.Tell("The check failed on your work, and you are asked to go on. Its output ends:\n" + tail(j.Result.Check.Output))
	}
	if len(l.lost) > 0 && !j.Finished() {
		j.Tell("The work has moved to a new sandbox. The scratch folder is empty, and these paths were not kept, because git ignores them " +
			"or they are too large: " + strings.Join(l.lost, ", "))
	}
	if l.setupFailure != "" && !j.Finished() {
		j.Tell(l.setupFailure)
	}
	if l.inPlace() && j.Branch == "" {
		j.Note(journal.Note{Branch: l.branch()})
	}
}

func (l *Leg) failedLastLeg() bool {
	j := l.Journal
	return len(j.Legs) > 1 && j.Legs[len(j.Legs)-2].Ended != "" && j.Result.Outcome == result.Fail && j.Result.Check != nil
}

func (l *Leg) gate(place shell.Place) *gate.Gate {
	g := &gate.Gate{
		Journal: l.Journal, Sandbox: l.agent, HTTP: l.HTTP, Progress: l.Progress, Redact: l.redact, Deadline: l.deadline,
		Place: place, OnHost: l.onHost(), Keeper: l.Keeper, SetHold: l.setHold,
		Ask: l.config.Ask, Decisions: l.Memory.Decisions, Person: l.Person, Off: l.GateOff, Threads: l.Threads,
	}
	if l.inPlace() {
		g.Branch = l.branch
	} else {
		g.Saves, g.Lost, g.Moved = l.saves(), l.lost, len(l.Journal.Unanswered) > 0
	}
	if l.Disposable {
		// A leg that pauses runs no check, so its last command may have that time.
		g.Deadline = g.Deadline.Add(minutes(l.config.Budget.CheckMinutes))
	}
	return g
}

func (l *Leg) setHold(hold func(context.Context, string) error) {
	policy := l.workPolicy()
	policy.Hold = hold
	l.network.SetPolicy(policy)
}
