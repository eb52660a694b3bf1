package workspace

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
)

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
