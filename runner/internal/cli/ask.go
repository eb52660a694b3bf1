package cli

import (
	"context"
	"io"

	"github.com/surehand-dev/surehand/runner/fault"
)

// askCommand takes the flags of run, with a question as its task.
type askCommand struct{ runCommand }

func (c *askCommand) Run(ctx context.Context, stdout io.Writer) error { return c.ask(ctx, stdout, "") }

func (c *runCommand) ask(ctx context.Context, stdout io.Writer, subagent string) error {
	options, err := c.choices().Start(c.Task, c.Workspace, c.Image)
	if err != nil {
		return fault.Usage(err)
	}
	options.Spec.Ask, options.Spec.Subagent = true, subagent
	return drive(ctx, stdout, options, c.JSON)
}
