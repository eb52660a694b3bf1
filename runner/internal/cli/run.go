package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/leg/launch"
	"github.com/surehand-dev/surehand/runner/internal/local/keys"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
	"github.com/surehand-dev/surehand/runner/task"
)

// maxTaskRunes is what the Actions tab takes, so that a task that works here works there.
const maxTaskRunes = 65_535

type runCommand struct {
	Task string `arg:"" help:"What should be done, or answered."`
	legFlags
	Image string `placeholder:"IMAGE|host" help:"Work in a container of this image. The default, host, is not sandboxed."`
	workspaceFlag
}

func (c *runCommand) Run(ctx context.Context, stdout io.Writer) error {
	options, err := c.options()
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
	if err := addKeys(&options); err != nil {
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

// addKeys gives a leg the model keys to use, and to hide.
func addKeys(o *launch.Options) error {
	file, err := keys.Load()
	if err != nil {
		return err
	}
	o.Env = file.Env()
	for _, credential := range file.All() { // the agent can also read a stored key that a variable overrides
		o.Secrets = append(o.Secrets, credential.Key)
	}
	return nil
}

func (c *runCommand) options() (o launch.Options, err error) {
	var id [5]byte
	rand.Read(id[:])
	o = launch.Options{Task: fmt.Sprintf("%x", id), Spec: journal.Spec{Brief: task.Says(task.Request, "", files.Text([]byte(c.Task))), Variables: config.FromEnv(os.Getenv).Models}}
	if err := checkTaskText(o.Spec.Text); err != nil {
		return o, err
	}
	if o.Checkout, err = findCheckout(c.Workspace); err != nil {
		return o, err
	}
	if o.Home, err = home(); err != nil {
		return o, err
	}
	if files.Inside(o.Checkout, files.Resolve(o.Home)) {
		return o, fmt.Errorf("the state folder %s is inside the repository, where the agent could change it: set SUREHAND_HOME to a folder outside", o.Home)
	}
	if err := c.apply(&o); err != nil {
		return o, err
	}
	flags := c.settings()
	flags.Image = strings.TrimSpace(c.Image)
	o.Spec.Config, err = loadSettings(flags, o.Checkout, c.Config)
	return o, err
}

func checkTaskText(text string) error {
	if text == "" {
		return errors.New(`the task is empty: say what should be done, as in surehand run "Fix the failing test"`)
	}
	if utf8.RuneCountInString(text) > maxTaskRunes {
		return fmt.Errorf("the task is over %d characters: put the details in a file, and name that file in the task", maxTaskRunes)
	}
	return nil
}
