// Package leg runs one stretch of a task: sandbox, setup, baseline, agent, review of the change, check.
package leg

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/control"
	"github.com/surehand-dev/surehand/runner/internal/agent"
	"github.com/surehand-dev/surehand/runner/internal/agent/httptool"
	"github.com/surehand-dev/surehand/runner/internal/agent/runtimes"
	"github.com/surehand-dev/surehand/runner/internal/failpoint"
	"github.com/surehand-dev/surehand/runner/internal/gate/controls"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/internal/model/recording"
	"github.com/surehand-dev/surehand/runner/internal/progress"
	"github.com/surehand-dev/surehand/runner/internal/workspace"
	"github.com/surehand-dev/surehand/runner/internal/workspace/checkpoint"
	"github.com/surehand-dev/surehand/runner/internal/workspace/netgate"
	"github.com/surehand-dev/surehand/runner/internal/workspace/snapshot"
	"github.com/surehand-dev/surehand/runner/internal/workspace/worker"
	"github.com/surehand-dev/surehand/runner/result"
)

// salvageTime is how long a leg that was told to stop may take to save what it has.
const salvageTime = 5 * time.Second

// Leg is all that one leg needs. Journal must hold the task's Spec.
type Leg struct {
	Number  int
	Journal *journal.Journal
	Pool    *model.Pool
	// Runtime is nil for the built-in runtime.
	Runtime *runtimes.Program
	// Warm names the deployment to stay on, if any.
	Warm model.Usage
	// Ceiling is as in agent.Budget, and Wait as in agent.Clock. Recorder may be nil.
	Ceiling  *ledger.Spend
	Wait     time.Duration
	Recorder *recording.Recorder
	// Checkout is the repository's folder. Disposable means that it was made for this task, and is nobody's own.
	Checkout   string
	Disposable bool
	// StateDir is a private folder for this task.
	StateDir string
	Progress *progress.Printer
	Secrets  []string
	HTTP     *httptool.Set
	// Threads, Conflicted and OnlyCheck are as in runner.Job.
	Threads    []string
	Conflicted bool
	OnlyCheck  bool
	// Registered are the Go controls that the config may name.
	Registered map[string]control.Control

	Memory result.Memory
	// SetupHosts stand in for the journal's, if it has none.
	SetupHosts []string
	Keeper     *checkpoint.Keeper
	Pause      <-chan string
	Person     func(context.Context, result.Need) result.Answer
	GateOff    bool

	config  config.Config
	preset  config.Preset
	clock   agent.Clock
	redact  *strings.Replacer
	network *netgate.Gate
	budget  *agent.Budget
	// controls is nil until controlled has found a rule.
	controls *controls.Engine
	// agent is where the agent works. home is the worker in a person's checkout, when the agent is in a container.
	agent, home *workspace.Sandbox
	source      string
	beginning   worker.Beginning
	change      *change
	// checked is the latest check, and checkedChange the digest of its change.
	checked       *result.Check
	checkedChange string
	// checkedEdits is what the latest check saw inside a person's submodules.
	checkedEdits submoduleEdits
	// homeOrigin is that of a person's checkout, when the agent is in a container.
	homeOrigin snapshot.Origin
	objections []string
	lost       []string
	// marked lists the base's files with conflict markers, and setupFailure tells the agent how setup failed on them.
	marked       []string
	setupFailure string
	result       result.Result
}

// Run always returns a result: what went wrong is in its Reason. The change set is nil if there is none to publish.
func (l *Leg) Run(ctx context.Context) (*result.Result, *changeset.Set) {
	l.config, l.redact, l.network = l.Journal.Spec.Config, Redactor(l.Secrets), netgate.New()
	l.preset, l.clock = l.config.Stages(), agent.Clock{Deadline: time.Now().Add(minutes(l.config.Budget.Minutes)), Wait: l.Wait}
	l.result = result.Result{Outcome: result.NotChecked, Ended: result.Clean, Model: l.Pool.Current().Name()}
	l.budget = &agent.Budget{Journal: l.Journal, Ceiling: l.Ceiling, Keeper: l.Keeper}
	defer l.close()
	stopKeeping := l.keepCheckpoints(ctx)
	l.begin()

	if l.OnlyCheck {
		l.end(ctx, l.checkBase(ctx))
	} else if err := l.checkBudget(); err != nil {
		l.end(ctx, err)
	} else if err := l.connectServers(ctx); err != nil {
		l.end(ctx, err)
	} else if l.Journal.Spec.Ask {
		l.end(ctx, l.answer(ctx))
	} else if err := l.prepare(ctx); err != nil {
		l.end(ctx, err)
	} else {
		l.end(ctx, l.work(ctx))
		l.finish(ctx)
	}
	l.heedVeto()
	l.shed(ctx)
	if l.Recorder != nil {
		l.end(ctx, l.Recorder.Save())
	}
	_ = l.budget.Settle() // if this fails, the task only holds a little more of the day than it used
	l.report()
	stopKeeping()
	if l.change == nil {
		return &l.result, nil
	}
	return &l.result, l.change.Set
}

// checkBudget spares setup and the baseline when the agent could not be asked anything. Open calls need no request.
func (l *Leg) checkBudget() error {
	if l.Journal.Finished() || len(l.Journal.Unanswered) > 0 {
		return nil
	}
	return l.budget.Check(l.Pool.Current())
}

// connectServers comes before anything is spent. A question has use for memory servers only.
func (l *Leg) connectServers(ctx context.Context) error {
	for _, server := range l.config.MCPServers {
		if l.Journal.Spec.Ask && !server.IsMemory() {
			continue
		}
		l.Progress.Stage("Connecting to the MCP server %s.", server.Name)
		if _, err := l.HTTP.Connect(ctx, server.Name); err != nil {
			return cannot("Nothing was started, because %v. `surehand doctor` checks it.", err)
		}
	}
	return nil
}

// finish collects and checks the work.
func (l *Leg) finish(ctx context.Context) {
	l.Journal.Note(journal.Note{})
	if err := l.Journal.Commit(); err != nil {
		if errors.Is(err, ledger.ErrFenced) {
			l.result.Ended, l.result.Reason = result.Other, "Another process has taken this task over, and carries on with it."
		} else {
			l.end(ctx, err)
		}
		return // the workspace may be another driver's by now
	}
	failpoint.Reach("finished", 0)
	if l.agent == nil {
		return // one attempt has lost, and the next has not begun
	}
	if ctx.Err() != nil {
		salvage, cancel := context.WithTimeout(context.WithoutCancel(ctx), salvageTime)
		defer cancel()
		if err := l.collect(salvage); err != nil && l.home != nil {
			l.note("%s", l.redact.Replace(err.Error())) // the reason for stopping is already in the result
		}
	} else if err := l.collect(ctx); err != nil {
		l.end(ctx, err)
	} else if l.result.Ended != result.Paused && l.veto() == nil {
		l.end(ctx, l.verify(ctx))
		if l.Journal.Stages.Briefed && l.change.publishable() && ctx.Err() == nil {
			l.end(ctx, l.testCriteria(ctx))
		}
		l.end(ctx, l.vouch(ctx))
	}
	failpoint.Reach("checked", 0)
}

func (l *Leg) close() {
	for _, box := range []*workspace.Sandbox{l.agent, l.home} {
		if box != nil {
			box.Close()
		}
	}
	l.network.Close()
	l.HTTP.Close()
	removeTree(l.copiesDir())
	removeTree(l.runtimeHome())
	if l.result.Ended == result.Clean {
		removeTree(l.scratchDir())
	}
	l.Progress.Idle()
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
