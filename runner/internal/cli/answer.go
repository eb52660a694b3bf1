package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/internal/local"
	"github.com/surehand-dev/surehand/runner/result"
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

func answer(ctx context.Context, stdout io.Writer, id string, given result.Answer, confirmation string) error {
	return local.WithStore(func(s *local.Store) error {
		t, effectID, err := s.Find(id)
		if err != nil {
			return err
		}
		need, err := s.Answer(ctx, t, effectID, given)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(stdout, confirmation+"\n%sTo carry on: surehand resume %s\n", need.ID, verbatim(need.Action), t.ID)
		return err
	})
}
