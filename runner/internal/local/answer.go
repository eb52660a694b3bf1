package local

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/leg/launch"
	"github.com/surehand-dev/surehand/runner/internal/workspace"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/runner/task"
)

// Answer records the answer to a waiting call, and runs nothing: the next leg acts on it. effectID may be empty.
func (s *Store) Answer(ctx context.Context, t Task, effectID string, given result.Answer) (need result.Need, err error) {
	j, release, err := launch.Drive(launch.Options{Task: t.ID, Home: s.home})
	if err != nil {
		return need, err
	}
	defer release()
	need, err = answerable(j.State, effectID, given)
	if err != nil {
		return need, err
	}
	// What the person saw says nothing about a command that was still running.
	if stopped, err := workspace.StopLeftovers(ctx, t.ID, launch.StateDir(s.home, t.ID)); err != nil {
		return need, err
	} else if stopped > 0 && given == result.Retry {
		return need, fmt.Errorf("%s was still running, and has now been stopped: look again at whether it took effect, and answer again", need.ID)
	}
	j.Decide(given, os.Getenv("USER"))
	return need, j.Commit()
}

func answerable(state *journal.State, effectID string, given result.Answer) (result.Need, error) {
	needs := state.Needs()
	if len(needs) == 0 {
		return result.Need{}, fmt.Errorf("nothing in task %s waits for an answer: see `surehand show %[1]s`, or carry on with `surehand resume %[1]s`", state.Task)
	}
	need := needs[0] // the rest wait their turn
	switch _, err := task.Pick(needs[:1], effectID, given); {
	case err == nil:
		return need, nil
	case errors.Is(err, task.ErrNotAsked):
		return need, fmt.Errorf("%.40s does not wait for an answer, but %s does: see `surehand show %[2]s`", effectID, need.ID)
	case need.Kind == result.NeedsAnswer:
		return need, fmt.Errorf("%s is a question: use `surehand resume %s --answer TEXT`", need.ID, state.Task)
	case need.Kind == result.NeedsApproval:
		return need, fmt.Errorf("%s has not run, and waits for approval: use `surehand approve %[1]s` or `surehand deny %[1]s`", need.ID)
	default:
		return need, fmt.Errorf("%s may have run already, so approval is not the question: find out, then use `surehand resolve %[1]s --landed` or `--retry`", need.ID)
	}
}
