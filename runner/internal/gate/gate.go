// Package gate is the one way from a tool call to the world. It writes each call to the ledger before it runs.
package gate

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/internal/journal"
	"github.com/surehand-dev/surehand/runner/internal/process"
	"github.com/surehand-dev/surehand/runner/internal/progress"
	"github.com/surehand-dev/surehand/runner/internal/sandbox"
	"github.com/surehand-dev/surehand/runner/internal/tools"
)

// Gate runs the calls of one leg.
type Gate struct {
	Journal  *journal.Journal
	Sandbox  *sandbox.Sandbox
	Progress *progress.Printer
	// Redact hides our own keys, which a command on the host may come across.
	Redact *strings.Replacer
	// Deadline cuts short a command that would run past the leg's end.
	Deadline time.Time
}

// Next runs the first call that has no answer, and records the answer.
func (g *Gate) Next(ctx context.Context) error {
	call := g.Journal.Unanswered[0]
	invocation, err := tools.Parse(call)
	if err != nil {
		g.Refuse(err.Error())
		return nil
	}
	number := g.Journal.Intend(journal.Step{ReadOnly: invocation.ReadOnly})
	g.Journal.Step(number, ledger.Started, journal.Step{})
	if err := g.Journal.Commit(); err != nil {
		return err
	}
	g.Progress.Action(number, tools.Describe(call))
	answer, err := g.run(ctx, invocation)
	if err != nil {
		return err
	}
	g.finish(number, answer)
	return g.Journal.Commit()
}

// Refuse answers the first call that has no answer, without running it.
func (g *Gate) Refuse(why string) {
	call := g.Journal.Unanswered[0]
	number := g.Journal.Intend(journal.Step{})
	g.Progress.Action(number, tools.Describe(call))
	g.finish(number, journal.Answer{Text: fmt.Sprintf("Error: this call was not run: %s.", why), Failed: true})
}

func (g *Gate) finish(number int, answer journal.Answer) {
	answer.Text = g.Redact.Replace(answer.Text)
	g.Journal.Step(number, ledger.Done, journal.Step{Answer: &answer})
	if answer.Failed {
		g.Progress.Failure(answer.Text)
	}
}

func (g *Gate) run(ctx context.Context, invocation tools.Invocation) (journal.Answer, error) {
	if invocation.Tool != "bash" {
		reply, err := g.Sandbox.File(ctx, invocation.FileCall)
		return journal.Answer(reply), err
	}
	timeout := min(invocation.Timeout(), max(time.Until(g.Deadline), time.Second))
	ran, err := g.Sandbox.Exec(ctx, process.Command{Script: invocation.Command, Timeout: timeout})
	return journal.Answer{Text: tools.Outcome(ran, timeout), Failed: ran.ExitCode != 0 || ran.TimedOut}, err
}
