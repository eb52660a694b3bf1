package leg

import (
	"context"
	"slices"
	"time"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/journal"
	"github.com/surehand-dev/surehand/runner/internal/netgate"
	"github.com/surehand-dev/surehand/runner/internal/process"
	"github.com/surehand-dev/surehand/runner/internal/sandbox"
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
	if err := l.installGuest(ctx); err != nil {
		return err
	}
	first := l.Journal.SetupHosts == nil
	if !first && l.inPlace() {
		return nil // it has been done here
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

// setUp returns the first setup command that failed, or "".
func (l *Leg) setUp(ctx context.Context, box *sandbox.Sandbox, deadline time.Time) (failed string, ran process.Result, err error) {
	for _, command := range l.config.Setup {
		l.Progress.Stage("Setup: %s", command)
		ran, err = box.Exec(ctx, process.Command{Script: command, Timeout: max(0, time.Until(deadline))})
		if err != nil || ran.ExitCode != 0 || ran.TimedOut {
			return command, ran, err
		}
	}
	return "", ran, nil
}

func (l *Leg) workPolicy() netgate.Policy {
	return netgate.Policy{Read: slices.Concat(l.config.Network.Read, l.Journal.SetupHosts), Effect: l.config.Network.Effect}
}
