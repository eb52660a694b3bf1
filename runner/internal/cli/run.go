package cli

import (
	"context"
	"io"
	"os"

	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/internal/leg/launch"
	"github.com/surehand-dev/surehand/runner/internal/local"
	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
)

type runCommand struct {
	Task string `arg:"" help:"What should be done, or answered."`
	legFlags
	Image string `placeholder:"IMAGE|host" help:"Work in a container of this image. The default, host, is not sandboxed."`
	workspaceFlag
}

func (c *runCommand) Run(ctx context.Context, stdout io.Writer) error {
	options, err := c.choices().Start(c.Task, c.Workspace, c.Image)
	if err != nil {
		return fault.Usage(err)
	}
	return drive(ctx, stdout, options, c.JSON)
}

// drive runs a leg in this process.
func drive(ctx context.Context, stdout io.Writer, options launch.Options, asJSON bool) error {
	if err := process.Conceal(); err != nil {
		return err
	}
	if err := local.AddKeys(&options); err != nil {
		return fault.Usage(err)
	}
	ctx, keyboard := listen(ctx)
	defer keyboard.stop()
	options.Log, options.Pause, options.Person = os.Stderr, keyboard.pause, keyboard.person()
	leg, release, err := launch.Local(options)
	if err != nil {
		return err
	}
	defer release()
	outcome, _ := leg.Run(ctx)
	return printResult(stdout, outcome, asJSON)
}
