package sandbox

import (
	"context"
	"errors"

	"github.com/surehand-dev/surehand/runner/internal/snapshot"
)

// OnHostFor is OnHost with the marks that StopLeftovers finds.
func OnHostFor(ctx context.Context, task, stateDir string, place snapshot.Place, env []string) (*Sandbox, error) {
	return OnHost(ctx, place, append([]string{"SUREHAND_TASK_ID=" + task}, env...))
}

// StopLeftovers stops whatever an earlier leg of the task left running, and returns once it is gone.
func StopLeftovers(ctx context.Context, task, stateDir string) (stopped int, err error) {
	return 0, errors.ErrUnsupported
}
