package leg

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/container"
	"github.com/surehand-dev/surehand/runner/internal/journal"
	"github.com/surehand-dev/surehand/runner/internal/netgate"
	"github.com/surehand-dev/surehand/runner/internal/process"
	"github.com/surehand-dev/surehand/runner/internal/sandbox"
	"github.com/surehand-dev/surehand/runner/internal/snapshot"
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
	l.network.SetPolicy(l.setupPolicy(first))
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

// inPlace reports whether the agent works in a person's own checkout, which outlives a crash.
func (l *Leg) inPlace() bool { return l.onHost() && !l.Disposable }

func (l *Leg) onHost() bool { return l.config.Image == config.Host }

func (l *Leg) startAgentSandbox(ctx context.Context) (err error) {
	place := snapshot.Place{Dir: l.Checkout, Shadow: filepath.Join(l.StateDir, "shadow"), Disposable: l.Disposable}
	if l.onHost() {
		if err := os.MkdirAll(l.scratchDir(), 0o700); err != nil {
			return err
		}
		l.agent, err = l.startOnHost(ctx, place, append(l.env(), "TMPDIR="+l.scratchDir()))
		return err
	}
	l.source = l.Checkout
	if !l.Disposable {
		// An export has the person's uncommitted work, and none of the ignored files where their secrets may be.
		if l.home, err = l.startOnHost(ctx, place, nil); err != nil {
			return err
		}
		beginning, err := l.home.Begin(ctx)
		if err != nil {
			return err
		}
		l.homeOrigin = beginning.Origin
		l.source = filepath.Join(l.copiesDir(), "source")
		if err := l.home.Export(ctx, l.source); err != nil {
			return err
		}
	}
	l.agent, err = l.startContainer(ctx)
	return err
}

func (l *Leg) startOnHost(ctx context.Context, place snapshot.Place, env []string) (*sandbox.Sandbox, error) {
	return sandbox.OnHostFor(ctx, l.Journal.Task, l.StateDir, place, env)
}

func (l *Leg) startContainer(ctx context.Context) (*sandbox.Sandbox, error) {
	spec := container.Spec{Image: l.config.Image, Source: l.source, Progress: func(line string) { l.Progress.Stage("%s", line) }}
	return sandbox.InContainer(ctx, spec, l.network, l.env())
}

func (l *Leg) env() []string {
	var env []string
	for _, name := range slices.Sorted(maps.Keys(l.config.Env)) {
		env = append(env, name+"="+l.config.Env[name])
	}
	return env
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

// setupPolicy is open only for a task's first setup, when nothing but the trusted base has run.
func (l *Leg) setupPolicy(first bool) netgate.Policy {
	policy := l.workPolicy()
	policy.Open = first
	return policy
}

func (l *Leg) workPolicy() netgate.Policy {
	return netgate.Policy{Read: slices.Concat(l.config.Network.Read, l.Journal.SetupHosts), Effect: l.config.Network.Effect}
}

// origin tells what a person has committed from what they have not.
func (l *Leg) origin() snapshot.Origin {
	if l.home != nil {
		return l.homeOrigin
	}
	return l.beginning.Origin
}

// copiesDir is this leg's own, so that a driver that was displaced cannot clear away its successor's.
func (l *Leg) copiesDir() string { return filepath.Join(l.StateDir, "copies", strconv.Itoa(l.Number)) }

// scratchDir is $TMPDIR on the host, where the agent may write without asking.
func (l *Leg) scratchDir() string { return filepath.Join(l.StateDir, "tmp") }

// removeTree also removes read-only folders, such as a Go module cache.
func removeTree(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // if this fails, a folder of ours is left over
		}
		return nil
	})
	os.RemoveAll(dir)
}
