package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/internal/leg/launch"
	"github.com/surehand-dev/surehand/runner/internal/local"
	"github.com/surehand-dev/surehand/runner/internal/local/swebench"
	"github.com/surehand-dev/surehand/runner/internal/workspace/container"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
)

type swebenchCommand struct {
	Instances string        `arg:"" help:"A file of SWE-bench instances: JSON Lines, or a JSON array."`
	Output    string        `required:"" placeholder:"FILE.jsonl" help:"Where the predictions go. The same file carries a batch on."`
	Instance  []string      `placeholder:"ID" help:"Run only these, by id or by a pattern such as 'django__*'. May be repeated."`
	First     *int          `placeholder:"N" help:"Run only the first N of those chosen."`
	Jobs      int           `default:"1" help:"How many instances may run at once."`
	Image     string        `placeholder:"IMAGE" help:"Use this image, with the repository at /testbed, instead of each instance's official one."`
	Model     string        `placeholder:"PROVIDER/NAME" help:"The model. By default, those in the config, or one for each key that is set."`
	BaseURL   string        `placeholder:"URL" help:"The model server's address. It gets the model's key."`
	Runtime   string        `placeholder:"NAME" help:"The agent: builtin, claude-code, codex or opencode."`
	Preset    string        `placeholder:"NAME" help:"cheap, default, thorough or strict: the models, budget and stages."`
	Budget    *float64      `placeholder:"USD" help:"The most that one instance may cost (budget.task_usd)."`
	Wait      time.Duration `placeholder:"30m" help:"When every model is at a limit, an instance waits up to this long in all."`
	Config    string        `placeholder:"FILE" help:"Settings to lay over the user's config."`
}

func (c *swebenchCommand) Run(ctx context.Context, stdout io.Writer) error {
	if err := process.Conceal(); err != nil {
		return err
	}
	if err := c.check(); err != nil {
		return fault.Usage(err)
	}
	instances, err := c.chosen()
	if err != nil {
		return fault.Usage(err)
	}
	batch, err := c.batch()
	if err != nil {
		return fault.Usage(err)
	}
	if err := container.Ready(ctx); err != nil {
		cause, _ := fault.CauseAndFix(err) // the fix offers --image host
		return fmt.Errorf("%s; instances need Docker or Podman at DOCKER_HOST, and a static build of surehand", cause)
	}
	ctx, keyboard := listen(ctx)
	defer keyboard.stop()
	batch.Interrupted = keyboard.interrupted
	return batch.Run(ctx, instances, stdout)
}

func (c *swebenchCommand) check() error {
	switch {
	case !strings.HasSuffix(c.Output, ".jsonl"):
		return errors.New("--output must end in .jsonl, by which the harness knows its format")
	case c.Jobs < 1 || c.Jobs > maxJobs:
		return fmt.Errorf("--jobs must be from 1 to %d", maxJobs)
	case c.First != nil && *c.First < 1:
		return errors.New("--first must be 1 or more")
	case config.Config{Image: strings.ToLower(strings.TrimSpace(c.Image))}.OnMachine():
		return errors.New("instances run only in a container: leave --image out, or name an image")
	}
	return nil
}

func (c *swebenchCommand) chosen() ([]swebench.Instance, error) {
	instances, err := swebench.Read(c.Instances)
	if err == nil {
		instances, err = swebench.Choose(instances, c.Instance)
	}
	if c.First != nil {
		instances = instances[:min(*c.First, len(instances))]
	}
	return instances, err
}

func (c *swebenchCommand) batch() (_ *swebench.Batch, err error) {
	o, err := local.Choices{Model: c.Model, BaseURL: c.BaseURL, Runtime: c.Runtime, Preset: c.Preset, Budget: c.Budget, Wait: c.Wait, Config: c.Config}.ForBatch()
	if err != nil {
		return nil, err
	}
	o.Log = os.Stderr
	if c.Jobs > 1 {
		o.Log = struct{ io.Writer }{os.Stderr} // no terminal, whose last line each leg would take for its own
	}
	pool, err := launch.Models(o.Spec.Config, "", o.Env)
	if err != nil {
		return nil, err
	}
	output, err := filepath.Abs(c.Output)
	return &swebench.Batch{Output: files.Resolve(output), Options: o, Model: pool.Current().Name(), Image: strings.TrimSpace(c.Image), Jobs: c.Jobs}, err
}
