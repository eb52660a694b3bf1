// Package stage is what a preset adds around the agent's work: intake, a plan, attempts, repairs, criteria and a review.
package stage

import (
	"context"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/agent/conversation"
	"github.com/surehand-dev/surehand/runner/internal/leg/state"
	"github.com/surehand-dev/surehand/runner/internal/verify"
	"github.com/surehand-dev/surehand/runner/result"
)

// New lists the stages in the order in which each of their methods is called.
func New(runner *conversation.Runner) List {
	b := &base{Shared: runner.Shared, runner: runner, checker: runner.Checker, preset: runner.Config.Stages()}
	return List{b, []Stage{intakeStage{b}, recallStage{b}, planStage{b}, attemptsStage{b}, repairStage{b}, criteriaStage{b}, reviewStage{b}}}
}

// Stage is one of them. It embeds base, and has only the methods that it needs. What must outlast a crash goes in the journal.
type Stage interface {
	// open runs before the agent's first step in each leg, and can stop the work.
	open(context.Context) error
	// advice is added to the request, once.
	advice() string
	// finished is told each time that the agent says it is done. It reports whether the stage wants that work judged.
	finished() bool
	// judge is called if any stage wants that. Work that has not passed reaches no later stage, and an objection sends the agent back.
	judge(context.Context) (passed bool, objection string, err error)
	// conclude runs after the leg's last check, on a change that can be published.
	conclude(context.Context) error
	// account corrects a report. digest is that of the change in it.
	account(r *result.Result, digest string)
}

// base is what the stages share.
type base struct {
	*state.Shared
	runner  *conversation.Runner
	checker *verify.Checker
	preset  config.Preset
	// background goes with the request to the models that come after.
	background string
}

func (*base) open(context.Context) error                  { return nil }
func (*base) advice() string                              { return "" }
func (*base) finished() bool                              { return false }
func (*base) judge(context.Context) (bool, string, error) { return true, "", nil }
func (*base) conclude(context.Context) error              { return nil }
func (*base) account(*result.Result, string)              {}

// consult returns what read makes of a side conversation's last message.
func consult[T any](ctx context.Context, st *base, title, role, choice, system, prompt string, read func(string) (T, error)) (verdict T, err error) {
	st.Progress.Stage("%s, with %s.", title, st.runner.Pool.For(choice).Current().Label())
	_, err = st.runner.Consult(ctx, role, choice, system, prompt, func(message string) (fault error) {
		verdict, fault = read(message)
		return fault
	})
	return verdict, err
}

// List is a leg's stages.
type List struct {
	shared *base
	stages []Stage
}

// Open takes a request, with the playbooks that it names, up to the agent's first step.
func (list List) Open(ctx context.Context, playbooks string) error {
	list.shared.background = playbooks
	for _, stage := range list.stages {
		if err := stage.open(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Advice is what the stages add to the request.
func (list List) Advice() string {
	advice := list.shared.background
	for _, stage := range list.stages {
		advice += stage.advice()
	}
	return advice
}

// Judge returns what sends the agent back from finished work, or "".
func (list List) Judge(ctx context.Context) (string, error) {
	wanted := false
	for _, stage := range list.stages {
		wanted = stage.finished() || wanted
	}
	if !wanted {
		return "", nil
	}
	for _, stage := range list.stages {
		if passed, objection, err := stage.judge(ctx); !passed || err != nil {
			return objection, err
		}
	}
	return "", nil
}

// Conclude follows the leg's last check.
func (list List) Conclude(ctx context.Context) error {
	if !list.shared.Journal.Stages.Briefed || !list.shared.checker.Change.Publishable() || ctx.Err() != nil {
		return nil
	}
	for _, stage := range list.stages {
		if err := stage.conclude(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Account has each stage report only on the change that it saw.
func (list List) Account(r *result.Result) {
	digest := "none"
	if change := list.shared.checker.Change; r.Ended != result.Killed && change != nil && change.Publishable() {
		digest = change.Digest()
	}
	for _, stage := range list.stages {
		stage.account(r, digest)
	}
}
