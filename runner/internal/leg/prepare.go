package leg

import (
	"context"
	"slices"
	"time"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/workspace"
	"github.com/surehand-dev/surehand/runner/internal/workspace/netgate"
	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
	"github.com/surehand-dev/surehand/runner/internal/workspace/worker"
)

// prepare does all that can fail before money is spent.
func (l *Leg) prepare(ctx context.Context) (err error) {
	if err := l.Journal.Commit(); err != nil {
		return err
	}
	if err := l.clearAway(ctx); err != nil {
		return err
	}
	if err := l.startAgentSandbox(ctx); err != nil {
		return cannot("The sandbox could not start: %v", err)
	}
	if err := l.setUpAgent(ctx); err != nil {
		return err
	}
	if l.beginning, err = l.agent.Begin(ctx); err != nil {
		return err
	}
	if err := l.surveyConflicts(ctx); err != nil {
		return err
	}
	if err := l.restore(ctx); err != nil {
		return err
	}
	return l.takeBaseline(ctx)
}

func (l *Leg) setUpAgent(ctx context.Context) error {
	if err := l.installRuntime(ctx); err != nil {
		return err
	}
	first := l.Journal.SetupHosts == nil
	if !first && l.inPlace() {
		return restoreExports(ctx, l.StateDir, l.agent) // it has been done here
	}
	policy := l.workPolicy()
	policy.Open = first // when nothing but the trusted base has run
	l.network.SetPolicy(policy)
	command, ran, err := l.setUp(ctx, l.agent, l.clock.Deadline)
	if err != nil {
		return err
	}
	if command != "" && l.Conflicted {
		l.setupFailure = l.setupAdvice(command, ran)
		return nil
	}
	if command != "" {
		return cannot("The setup command `%s` %s. Set `setup` or `image` in %s. It printed:\n%s", command, ending(ran), config.Path, tail(ran.Output))
	}
	if first {
		l.keepSetupHosts()
	}
	return nil
}

func (l *Leg) keepSetupHosts() {
	l.Journal.Note(journal.Note{SetupHosts: append([]string{}, l.network.Used()...)})
}

// setUp returns the first setup command that failed, or "". Either way, what runs in box after it is not root.
func (l *Leg) setUp(ctx context.Context, box *workspace.Sandbox, deadline time.Time) (failed string, _ process.Result, err error) {
	var ran worker.SetUp
	var exports []process.Exports
	for _, command := range l.config.Setup {
		l.Progress.Stage("Setup: %s", command)
		if ran, err = box.SetUp(ctx, process.Command{Script: command, Timeout: max(0, time.Until(deadline))}); err != nil {
			return command, ran.Result, err
		}
		if exports = append(exports, ran.Exports); ran.ExitCode != 0 || ran.TimedOut {
			failed = command
			break
		}
	}
	if box == l.agent && l.inPlace() {
		return failed, ran.Result, keepExports(l.StateDir, exports)
	}
	if l.config.User == config.Root {
		return failed, ran.Result, nil
	}
	if err = box.LeaveRoot(ctx); err != nil && ctx.Err() == nil {
		err = cannot("The sandbox could not change to an ordinary user: %v. `user: root` in %s does without one.", err, config.Path)
	}
	return failed, ran.Result, err
}

func (l *Leg) workPolicy() netgate.Policy {
	return netgate.Policy{Read: slices.Concat(l.config.Network.Read, l.Journal.SetupHosts), Effect: l.config.Network.Effect}
}
