package leg

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/workspace"
	"github.com/surehand-dev/surehand/runner/internal/workspace/container"
	"github.com/surehand-dev/surehand/runner/internal/workspace/snapshot"
)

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
		if err := l.exportSource(ctx); err != nil {
			return err
		}
	}
	l.agent, err = l.startContainer(ctx)
	return err
}

// exportSource copies a person's checkout for containers to start from.
func (l *Leg) exportSource(ctx context.Context) error {
	l.source = filepath.Join(l.copiesDir(), "source")
	removeTree(l.source)
	return l.home.Export(ctx, l.source)
}

func (l *Leg) freshSandbox(ctx context.Context) (*workspace.Sandbox, error) {
	if !l.onHost() {
		return l.startContainer(ctx)
	}
	// Some tools take a project's name from its folder.
	dir := filepath.Join(l.copiesDir(), filepath.Base(l.Checkout))
	removeTree(dir)
	if err := l.agent.Export(ctx, dir); err != nil {
		return nil, err
	}
	return l.startOnHost(ctx, snapshot.Place{Dir: dir, Shadow: dir + ".shadow", Disposable: true}, l.env())
}

func (l *Leg) startOnHost(ctx context.Context, place snapshot.Place, env []string) (*workspace.Sandbox, error) {
	return workspace.OnHostFor(ctx, l.Journal.Task, l.StateDir, place, env)
}

func (l *Leg) startContainer(ctx context.Context) (*workspace.Sandbox, error) {
	spec := container.Spec{Image: l.config.Image, Source: l.source, Progress: func(line string) { l.Progress.Stage("%s", line) }}
	box, err := workspace.InContainer(ctx, spec, l.network, l.env())
	if unusable, found := errors.AsType[container.Unusable](err); found && l.Disposable {
		err = unusable.Cause // a job has no --image host to fall back on
	}
	return box, err
}

func (l *Leg) env() []string {
	var env []string
	for _, name := range slices.Sorted(maps.Keys(l.config.Env)) {
		env = append(env, name+"="+l.config.Env[name])
	}
	return env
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
