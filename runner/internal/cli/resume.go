package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/leg/launch"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/runner/task"
)

type resumeCommand struct {
	ID       string `arg:"" optional:"" help:"The start of the task's id. By default, the last task in this checkout."`
	Takeover bool   `help:"Displace the process that drives the task, and stop its commands."`
	Answer   string `placeholder:"TEXT" help:"Answer the task's questions, or say what should be different."`
	legFlags
	workspaceFlag
}

func (c *resumeCommand) Run(ctx context.Context, stdout io.Writer) error {
	var chosen shelved
	err := withShelf(func(s *shelf) (err error) {
		chosen, err = c.choose(s)
		return err
	})
	if err != nil {
		return err
	}
	if chosen.Spec.Harness != "" {
		return fault.Usage(fmt.Errorf("task %s is a session of %s: carry on there, or name another task", chosen.ID, chosen.Spec.Harness))
	}
	if chosen.diedEmpty() {
		return fmt.Errorf("task %s died before it had stored anything, and did nothing: start it again with `surehand run`", chosen.ID)
	}
	options, err := c.options(chosen)
	if err != nil {
		return fault.Usage(err)
	}
	if chosen.hasDone(options.Spec) {
		fmt.Fprintf(os.Stderr, "Task %s is done already. This is its report.\n", chosen.ID)
		return printResult(stdout, chosen.Result, c.JSON)
	}
	if err := chosen.checkCheckout(); err != nil {
		return err
	}
	return drive(ctx, stdout, options, c.JSON)
}

// options describe the task's next leg.
func (c *resumeCommand) options(t shelved) (o launch.Options, err error) {
	o = launch.Options{Task: t.ID, Checkout: t.Scope, Spec: t.Spec, Takeover: c.Takeover}
	if o.Home, err = home(); err != nil {
		return o, err
	}
	if err := c.apply(&o); err != nil {
		return o, err
	}
	if answer := files.Text([]byte(c.Answer)); answer != "" {
		o.Spec.Brief = o.Spec.Answered(task.Questions(t.Needs()), "The person who made the request says: ", "", answer)
		if err := checkTaskText(o.Spec.Text); err != nil {
			return o, err
		}
	}
	o.Spec.Variables = config.FromEnv(os.Getenv).Models
	o.Spec.Config, err = c.overStored(t)
	return o, err
}

func (c *resumeCommand) choose(s *shelf) (shelved, error) {
	if c.ID != "" {
		found, _, err := s.find(c.ID)
		return found, err
	}
	tasks, err := s.here(c.Workspace)
	if err != nil {
		return shelved{}, err
	}
	for _, summary := range tasks {
		if t, err := s.read(summary); err != nil || t.Spec.Harness == "" {
			return t, err
		}
	}
	return shelved{}, fault.Usage(errors.New("this checkout has no task to resume: start one with `surehand run`, or name one by its id"))
}

// overStored keeps the settings that the task began with, since the agent may have changed the repository's config.
// Flags win over them, and so does a model variable that has been changed since.
func (c *resumeCommand) overStored(t shelved) (config.Config, error) {
	settings := t.Spec.Config
	if c.Config != "" {
		named, err := readConfig(c.Config, config.Parse)
		if err != nil {
			return settings, err
		}
		settings = config.Config{Image: settings.Image}.Over(named).Over(settings)
	}
	upper := c.settings()
	if upper.Models != nil || !slices.Equal(config.FromEnv(os.Getenv).Models, t.Spec.Variables) {
		upper.Models = overVariables(upper).Models
	}
	settings = upper.Over(settings)
	settings.Image = t.Spec.Config.Image // the work so far is there
	return settings, settings.CheckResumed(t.Spec.Config)
}

func (t shelved) diedEmpty() bool { return t.Spec.Text == "" && t.PID == 0 }

// hasDone reports whether another leg, given spec, would find nothing to do.
func (t shelved) hasDone(spec journal.Spec) bool {
	return t.ended() == result.Clean && t.Result.OK() && spec.Config.Accept == t.Spec.Config.Accept && spec.Text == t.Spec.Text
}

func (t shelved) checkCheckout() error {
	if root, err := findCheckout(t.Scope); err != nil || root != t.Scope {
		return fmt.Errorf("the checkout of task %s is no longer at %s: put it back there", t.ID, t.Scope)
	}
	return nil
}
