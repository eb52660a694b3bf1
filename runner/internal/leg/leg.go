// Package leg runs one stretch of a task: sandbox, setup, baseline, agent, review of the change, check.
package leg

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/agent"
	"github.com/surehand-dev/surehand/runner/internal/gate"
	"github.com/surehand-dev/surehand/runner/internal/journal"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/internal/netgate"
	"github.com/surehand-dev/surehand/runner/internal/progress"
	"github.com/surehand-dev/surehand/runner/internal/sandbox"
	"github.com/surehand-dev/surehand/runner/internal/tools"
	"github.com/surehand-dev/surehand/runner/internal/worker"
	"github.com/surehand-dev/surehand/runner/result"
)

// salvageTime is how long a leg that was told to stop may take to save what it has.
const salvageTime = 5 * time.Second

// Leg is all that one leg needs. Journal must hold the task's Spec.
type Leg struct {
	Number  int
	Journal *journal.Journal
	Model   model.Model
	// Checkout is the repository's folder. Disposable means that it was made for this task, and is nobody's own.
	Checkout   string
	Disposable bool
	// StateDir is a private folder for this task.
	StateDir string
	Progress *progress.Printer
	Secrets  []string

	config   config.Config
	deadline time.Time
	redact   *strings.Replacer
	network  *netgate.Gate
	// agent is where the agent works. home is the worker in a person's checkout, when the agent is in a container.
	agent, home *sandbox.Sandbox
	source      string
	beginning   worker.Beginning
	change      *change
	objections  []string
	result      result.Result
}

// Run always returns a result: what went wrong is in its Reason. The change set is nil if there is none to publish.
func (l *Leg) Run(ctx context.Context) (*result.Result, *changeset.Set) {
	l.config, l.redact, l.network = l.Journal.Spec.Config, Redactor(l.Secrets), netgate.New()
	l.deadline = time.Now().Add(minutes(l.config.Budget.Minutes))
	l.result = result.Result{Schema: result.Schema, Task: l.Journal.Task, Outcome: result.NotChecked, Ended: result.Clean,
		Model: l.Model.Name(), Image: l.config.Image}
	defer l.close()
	l.Journal.Note(journal.Note{LegBegan: l.Number})

	if err := l.prepare(ctx); err != nil {
		l.end(ctx, err)
		return l.report(), nil
	}
	l.end(ctx, l.work(ctx))
	if ctx.Err() != nil {
		salvage, cancel := context.WithTimeout(context.WithoutCancel(ctx), salvageTime)
		defer cancel()
		_ = l.collect(salvage) // the reason for stopping is already in the result
	} else if err := l.collect(ctx); err != nil {
		l.end(ctx, err)
	} else {
		l.end(ctx, l.verify(ctx))
	}
	if l.change == nil {
		return l.report(), nil
	}
	return l.report(), l.change.Set
}

func (l *Leg) work(ctx context.Context) error {
	if len(l.Journal.Messages) == 0 {
		l.Journal.Note(journal.Note{System: agent.SystemPrompt(l.config, l.agent.Dir, l.beginning)})
		l.Journal.Tell(l.Journal.Spec.Text + l.baselineAdvice())
	}
	l.network.SetPolicy(l.workPolicy())
	loop := agent.Agent{
		Journal: l.Journal, Model: l.Model, Tools: tools.Definitions(), Progress: l.Progress,
		Gate:   &gate.Gate{Journal: l.Journal, Sandbox: l.agent, Progress: l.Progress, Redact: l.redact, Deadline: l.deadline},
		Budget: l.config.Budget, Deadline: l.deadline, Objection: l.objection,
	}
	err := loop.Run(ctx)
	if err != nil {
		l.change = nil // measured before the agent's last steps
	}
	return err
}

// end records why the leg cannot end clean. The first cause stands, and later ones become notes.
func (l *Leg) end(ctx context.Context, err error) {
	if err == nil {
		return
	}
	stop := &agent.Stop{Ending: result.Crash, Reason: err.Error()}
	if ctx.Err() != nil {
		stop = &agent.Stop{Ending: result.Killed, Reason: "Surehand was told to stop."}
	} else {
		errors.As(err, &stop)
	}
	if reason := l.redact.Replace(stop.Reason); l.result.Ended == result.Clean {
		l.result.Ended, l.result.Reason = stop.Ending, reason
	} else if reason != l.result.Reason {
		l.result.Notes = append(l.result.Notes, reason)
	}
}

// note adds a remark to the report, once.
func (l *Leg) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(l.result.Notes, text) {
		l.result.Notes = append(l.result.Notes, text)
	}
}

func (l *Leg) report() *result.Result {
	r, j := &l.result, l.Journal
	j.Note(journal.Note{}) // brings the leg's time up to now
	r.Baseline, r.Said, r.Used, r.Actions = j.Baseline, l.redact.Replace(j.Said()), j.Used(), j.Actions()
	r.RefusedHosts = l.network.Refused()
	j.Note(journal.Note{Result: r})
	l.end(context.Background(), j.Commit())
	return r
}

func (l *Leg) close() {
	for _, box := range []*sandbox.Sandbox{l.agent, l.home} {
		if box != nil {
			box.Close()
		}
	}
	l.network.Close()
	removeTree(l.copiesDir())
	l.Progress.Idle()
}

// cannot stops the leg over something that the user can put right.
func cannot(format string, args ...any) error {
	return &agent.Stop{Ending: result.Other, Reason: fmt.Sprintf(format, args...)}
}

func minutes(count float64) time.Duration { return time.Duration(count * float64(time.Minute)) }

// Redactor hides each of secrets.
func Redactor(secrets []string) *strings.Replacer {
	var pairs []string
	for _, secret := range secrets {
		pairs = append(pairs, secret, "[redacted]")
	}
	return strings.NewReplacer(pairs...)
}
