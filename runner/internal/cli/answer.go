package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/leg/launch"
	"github.com/surehand-dev/surehand/runner/internal/workspace"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/runner/task"
)

type approveCommand struct {
	ID string `arg:"" help:"The waiting call's id."`
}

func (c *approveCommand) Run(ctx context.Context, stdout io.Writer) error {
	return answer(ctx, stdout, c.ID, result.Approve, "Approved %s, once:")
}

type denyCommand struct {
	ID string `arg:"" help:"The waiting call's id."`
}

func (c *denyCommand) Run(ctx context.Context, stdout io.Writer) error {
	return answer(ctx, stdout, c.ID, result.Deny, "Denied %s:")
}

type resolveCommand struct {
	ID     string `arg:"" help:"The call's id."`
	Landed bool   `xor:"answer" required:"" help:"It took effect. Do not run it again."`
	Retry  bool   `xor:"answer" required:"" help:"It did not take effect. Run it again."`
}

func (c *resolveCommand) Run(ctx context.Context, stdout io.Writer) error {
	if c.Landed == c.Retry {
		return fault.Usage(errors.New("say what became of the call, with --landed or --retry"))
	}
	if c.Landed {
		return answer(ctx, stdout, c.ID, result.Landed, "%s took effect, and will not run again:")
	}
	return answer(ctx, stdout, c.ID, result.Retry, "%s will run again:")
}

// answer records the answer and runs nothing: the next leg acts on it.
func answer(ctx context.Context, stdout io.Writer, id string, given result.Answer, confirmation string) error {
	return withShelf(func(s *shelf) error {
		t, effectID, err := s.find(id)
		if err != nil {
			return err
		}
		j, release, err := launch.Drive(launch.Options{Task: t.ID, Home: s.home})
		if err != nil {
			return err
		}
		defer release()
		need, err := answerable(j.State, effectID, given)
		if err != nil {
			return err
		}
		// What the person saw says nothing about a command that was still running.
		if stopped, err := workspace.StopLeftovers(ctx, t.ID, launch.StateDir(s.home, t.ID)); err != nil {
			return err
		} else if stopped > 0 && given == result.Retry {
			return fmt.Errorf("%s was still running, and has now been stopped: look again at whether it took effect, and answer again", need.ID)
		}
		j.Decide(given, os.Getenv("USER"))
		if err := j.Commit(); err != nil {
			return err
		}
		_, err = fmt.Fprintf(stdout, confirmation+"\n%sTo carry on: surehand resume %s\n", need.ID, verbatim(need.Action), t.ID)
		return err
	})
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
