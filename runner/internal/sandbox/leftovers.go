package sandbox

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/surehand-dev/surehand/runner/internal/files"
	"github.com/surehand-dev/surehand/runner/internal/process"
	"github.com/surehand-dev/surehand/runner/internal/snapshot"
	"github.com/surehand-dev/surehand/runner/internal/worker"
)

// OnHostFor is OnHost with the marks that StopLeftovers finds.
func OnHostFor(ctx context.Context, task, stateDir string, place snapshot.Place, env []string) (*Sandbox, error) {
	mark, err := markOf(task, stateDir)
	if err == nil {
		err = os.MkdirAll(mark.Dir, 0o700)
	}
	if err == nil {
		err = mark.Supervise()
	}
	if err != nil {
		return nil, err
	}
	// The worker's own variable reaches its git. The one given last keeps env from replacing it for commands.
	start := func(context.Context) (pipe, error) { return startChild(mark.WorkerArgs(), mark.Variable()) }
	conn, err := start(ctx)
	if err != nil {
		return nil, err
	}
	sandbox, err := open(ctx, conn, worker.Opening{Place: place, Env: append(slices.Clip(env), mark.Variable()), Mark: &mark})
	if err == nil {
		sandbox.another, sandbox.mark = start, &mark
	}
	return sandbox, err
}

// StopLeftovers stops the task's workers and commands on this machine, and returns once they are gone.
// It spares supervisors, this process and their ancestors. Call it before starting a worker.
func StopLeftovers(ctx context.Context, task, stateDir string) (stopped int, err error) {
	mark, err := markOf(task, stateDir)
	if err != nil {
		return 0, err
	}
	return mark.StopAll(ctx)
}

func markOf(task, stateDir string) (process.Mark, error) {
	if task == "" || stateDir == "" {
		return process.Mark{}, errors.New("marking a task's processes needs its id and its state folder")
	}
	dir, err := filepath.Abs(stateDir)
	return process.Mark{Task: task, Dir: files.Resolve(dir)}, err
}
