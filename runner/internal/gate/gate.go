// Package gate is the one way from a tool call to the world. It writes each call to the ledger before it runs, asks
// where a person must decide, and settles the call that a crash left in flight.
package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/agent/httptool"
	"github.com/surehand-dev/surehand/runner/internal/agent/tools"
	"github.com/surehand-dev/surehand/runner/internal/failpoint"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/gate/shell"
	"github.com/surehand-dev/surehand/runner/internal/progress"
	"github.com/surehand-dev/surehand/runner/internal/workspace"
	"github.com/surehand-dev/surehand/runner/internal/workspace/checkpoint"
	"github.com/surehand-dev/surehand/runner/result"
)

// ErrWaiting means that the call needs a person. The journal's Needs say for what.
var ErrWaiting = errors.New("a call waits for a person")

// ErrCutShort means that the deadline stopped a call, which the next leg must settle as after a crash.
var ErrCutShort = errors.New("the time limit interrupted a call")

// Gate runs the calls of one leg.
type Gate struct {
	Journal  *journal.Journal
	Sandbox  *workspace.Sandbox
	HTTP     *httptool.Set
	Progress *progress.Printer
	// Redact hides our own keys, which a command on the host may come across.
	Redact *strings.Replacer
	// Deadline cuts short a command that would run past the leg's end.
	Deadline time.Time

	Place  shell.Place
	OnHost bool
	// Saves is empty when the workspace outlives a crash. Otherwise a crash rolls it back to the latest save.
	Saves  checkpoint.Saves
	Keeper *checkpoint.Keeper
	// SetHold names what the network gate asks before it connects to an effect host, and closes all connections.
	SetHold func(hold func(ctx context.Context, host string) error)

	// Threads are the review threads that the agent may answer.
	Threads []string

	// Only, if set, lists the tools that may run. NoRemote refuses what acts off the machine, and Unattended what needs a person.
	Only                 []string
	NoRemote, Unattended bool
	// Delegate answers a call of tools.Split or tools.Subagent.
	Delegate func(context.Context, tools.Invocation) (string, error)

	// Lend, if set, has another runtime run the file tool that it is waiting to run.
	Lend func(context.Context) (journal.Answer, error)

	// Guard is nil unless the config has controls or protected paths.
	Guard Guard

	Ask       config.Ask
	Decisions []result.Decision
	// Person, if there is one at a terminal, is asked for approvals. An empty answer puts the question off.
	Person func(context.Context, result.Need) result.Answer
	// Off runs the call in flight again, whatever it is. It exists to show what the gate prevents.
	Off bool

	// Lost lists what the workspace had when the pending calls were made, and a new sandbox has not.
	Lost []string
	// Moved means that the pending calls were made in another sandbox.
	Moved bool
	// Branch, if set, tells which branch of a person's checkout the task belongs on. OnBranch fails if it is on another.
	Branch   func() string
	OnBranch func() error

	// turnedAway says, by digest, why a call that proved to be remote needs approval.
	turnedAway map[string]string
}

// Next takes the first call that has no answer to its end, from wherever an earlier leg left it.
func (g *Gate) Next(ctx context.Context) error {
	action := g.examine(g.Journal.Unanswered[0])
	effect := g.Journal.Open()
	if effect == nil {
		effect = g.Journal.Intend(journal.Step{ReadOnly: action.readOnly()})
	}
	g.announce(effect)
	for effect.State != ledger.Done {
		if err := g.advance(ctx, effect, action); err != nil {
			return cmp.Or(g.Journal.Commit(), err)
		}
	}
	if err := g.Journal.Commit(); err != nil {
		return err
	}
	failpoint.Reach("done", effect.Number)
	if !g.Off && (effect.Remote || effect.OnCrash == journal.Ask) {
		// Until this is stored, a crash would have to ask. The keeper tries again, and tells of its failures.
		_ = g.Keeper.Flush()
	}
	return nil
}

func (g *Gate) advance(ctx context.Context, effect *journal.Effect, action action) error {
	switch effect.State {
	case ledger.Intended:
		if cleared, err := g.screen(ctx, effect, action); !cleared {
			return err
		}
	case ledger.Waiting, ledger.Unknown:
		return g.await(ctx, effect)
	case ledger.Started:
		return g.recover(ctx, effect, action)
	case ledger.Denied:
		g.refuse(effect, "a person denied it. Do not try to reach the same end in another way. Go on without it, or finish and say so")
		return nil
	case ledger.Landed:
		g.finish(effect, journal.Step{Remote: effect.Remote, Answer: &journal.Answer{Text: g.landedText()}})
		return nil
	}
	if g.missesInputs(effect, action) {
		g.sendBack(effect)
		return nil
	}
	return g.run(ctx, effect, action)
}

// screen reports whether a new effect may start. If not, and there is no error, it has been refused or needs approval.
func (g *Gate) screen(ctx context.Context, effect *journal.Effect, action action) (cleared bool, err error) {
	if action.err != nil {
		g.refuse(effect, action.err.Error())
		return false, nil
	}
	block, ask, err := g.before(ctx, effect, action)
	if err != nil {
		return false, err
	}
	if block != "" {
		g.refuse(effect, block)
		return false, nil
	}
	reasons := slices.DeleteFunc([]string{g.reasonToAsk(action), ask}, func(why string) bool { return why == "" })
	switch why := strings.Join(reasons, "; "); {
	case why == "":
		return true, nil
	case g.Unattended:
		g.refuse(effect, "it would need a person's approval: "+why)
	default:
		g.Journal.Step(effect.Number, ledger.Waiting, journal.Step{Why: why})
		if g.Journal.Unspent == journal.Digest(effect.Call) {
			g.Journal.Decide(result.Approve, "")
		}
	}
	return false, nil
}

func (g *Gate) announce(effect *journal.Effect) {
	if role := g.Journal.Role; role != "" {
		g.Progress.Detail(role + ": " + tools.Describe(effect.Call))
	} else {
		g.Progress.Action(g.Journal.Inherited.LastEffect+effect.Number, tools.Describe(effect.Call))
	}
}

// Refuse answers the first call that has no answer, without running it.
func (g *Gate) Refuse(why string) {
	effect := g.Journal.Intend(journal.Step{})
	g.announce(effect)
	g.refuse(effect, why)
}

func (g *Gate) refuse(effect *journal.Effect, why string) {
	g.finish(effect, journal.Step{Answer: notRun(why)})
}

func notRun(why string) *journal.Answer {
	return &journal.Answer{Text: fmt.Sprintf("Error: this call was not run: %s.", why), Failed: true}
}

func (g *Gate) finish(effect *journal.Effect, step journal.Step) {
	step.Answer.Text = g.Redact.Replace(step.Answer.Text)
	if g.Branch != nil && g.Branch() != g.Journal.Branch {
		g.Journal.Note(journal.Note{Branch: g.Branch()})
	}
	g.Journal.Step(effect.Number, ledger.Done, step)
	g.Moved = g.Moved && len(g.Journal.Unanswered) > 0
	if step.Answer.Failed {
		g.Progress.Failure(step.Answer.Text)
	}
}
