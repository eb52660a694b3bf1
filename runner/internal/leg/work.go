package leg

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/agent"
	"github.com/surehand-dev/surehand/runner/internal/agent/tools"
	"github.com/surehand-dev/surehand/runner/internal/gate"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/result"
)

// work takes the request through the preset's first stages, and lets the agent go on from wherever the journal stands.
func (l *Leg) work(ctx context.Context) error {
	l.clearOthersTemps()
	err := l.open(ctx)
	if err == nil {
		err = l.runAgent(ctx)
	}
	for errors.Is(err, errNextAttempt) {
		if err = l.replaceSandbox(ctx); err == nil {
			err = l.runAgent(ctx)
		}
	}
	if err != nil {
		l.change = nil // measured before the agent's last steps
	}
	return err
}

// open takes a request up to the agent's first step.
func (l *Leg) open(ctx context.Context) error {
	l.network.SetPolicy(l.workPolicy())
	playbooks, err := l.playbooks(ctx)
	if err != nil {
		return err
	}
	if err := l.controlsAtStart(ctx); err != nil {
		return err
	}
	if err := l.intake(ctx, l.Journal.Spec.Text+playbooks); err != nil {
		return err
	}
	background, err := l.withRecalled(ctx, playbooks)
	if err != nil {
		return err
	}
	if err := l.plan(ctx, l.Journal.Spec.Text+background); err != nil {
		return err
	}
	l.brief(background)
	return nil
}

func (l *Leg) runAgent(ctx context.Context) error {
	g := l.agentGate()
	subagents, delegate, err := l.offerSubagents(ctx)
	if err != nil {
		return err
	}
	builtin, pool := tools.Definitions(tools.Extras{Baton: l.Disposable, Reply: len(l.Threads) > 0}), l.stay(l.runtimePool(l.workPool()))
	if pool != l.Pool && (l.Runtime == nil || l.workPool() != l.Pool) {
		l.Progress.Stage("Working, with %s.", pool.Current().Label())
	}
	loop := l.loop(l.Journal, g, pool, slices.Concat(builtin, subagents, l.HTTP.Definitions()))
	loop.Objection, loop.BeforeRequest, loop.Delegate = l.objection, l.controlsBeforeRequest, delegate
	if l.Runtime != nil {
		if err := l.useRuntime(loop); err != nil {
			return err
		}
	}
	return loop.Run(ctx)
}

func (l *Leg) loop(j *journal.Journal, g *gate.Gate, pool *model.Pool, offered []model.Tool) *agent.Agent {
	loop := &agent.Agent{Journal: j, Gate: g, Pool: pool, Budget: l.budget, Tools: offered, Progress: l.Progress, Limits: l.config.Budget,
		Redact: l.redact, Clock: &l.clock, Relayed: l.Disposable, Pause: l.Pause, Moved: l.moved}
	if l.Recorder != nil {
		loop.Record = l.Recorder.Add
	}
	return loop
}

func (l *Leg) moved(why string) {
	l.Progress.Stage("%s", why)
	l.note("%s", why)
}

func (l *Leg) workPool() *model.Pool {
	roles := l.preset.Models
	return l.Pool.For(rated(l.Journal.Stages, roles.Easy, roles.Mid, roles.Hard))
}

// stay moves a pool to the deployment whose cache is warm, once.
func (l *Leg) stay(pool *model.Pool) *model.Pool {
	pool.StayOn(l.Warm)
	l.Warm = model.Usage{}
	return pool
}

// brief tells the agent what it does not know yet.
func (l *Leg) brief(background string) {
	j, place := l.Journal, l.placeOf(l.agent)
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
	advice := ""
	if !j.Stages.Briefed {
		l.openAttempts()
		advice = background + l.planAdvice() + l.attemptAdvice()
		j.Advance(func(s *journal.Stages) { s.Briefed = true })
	}
	switch {
	case len(j.Messages) == 0:
		j.Tell(j.Spec.Text + advice + agent.Handover(j.Inherited) + l.baselineAdvice())
	case advice != "":
		j.Tell(strings.TrimSpace(advice))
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
}

func (l *Leg) failedLastLeg() bool {
	j := l.Journal
	return len(j.Legs) > 1 && j.Legs[len(j.Legs)-2].Ended != "" && j.Result.Outcome == result.Fail && j.Result.Check != nil
}
