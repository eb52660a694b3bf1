package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/files"
	"github.com/surehand-dev/surehand/runner/internal/launch"
	"github.com/surehand-dev/surehand/runner/result"
)

type resumeCommand struct {
	ID       string `arg:"" optional:"" help:"The start of the task's id. By default, the last task in this checkout."`
	Takeover bool   `help:"Displace the process that drives the task, and stop its commands."`
	Answer   string `placeholder:"TEXT" help:"Answer the task's questions, or say what should be different."`
	legFlags
	workspaceFlag
}

func (c *resumeCommand) Run(ctx context.Context, stdout io.Writer) error {
	var chosen task
	options := launch.Options{Takeover: c.Takeover}
	err := withShelf(func(s *shelf) (err error) {
		options.Home = s.home
		chosen, err = c.choose(s)
		return err
	})
	if err != nil {
		return err
	}
	if chosen.Spec.Harness != "" {
		return launch.BadSettings(fmt.Errorf("task %s is a session of %s: carry on there, or name another task", chosen.ID, chosen.Spec.Harness))
	}
	options.Task, options.Checkout, options.Spec = chosen.ID, chosen.Scope, chosen.Spec
	if chosen.Spec.Text == "" && chosen.PID == 0 {
		return fmt.Errorf("task %s died before it had stored anything, and did nothing: start it again with `surehand run`", chosen.ID)
	}
	if err := c.apply(&options); err != nil {
		return launch.BadSettings(err)
	}
	if answer := files.Text([]byte(c.Answer)); answer != "" {
		options.Spec.Text += answered(chosen.Needs(), answer)
		if err := checkTaskText(options.Spec.Text); err != nil {
			return launch.BadSettings(err)
		}
	}
	options.Spec.Variables = config.FromEnv(os.Getenv).Models
	if options.Spec.Config, err = c.overStored(chosen); err != nil {
		return launch.BadSettings(err)
	}
	if chosen.ended() == result.Clean && chosen.Result.OK() && options.Spec.Config.Accept == chosen.Spec.Config.Accept &&
		options.Spec.Text == chosen.Spec.Text {
		fmt.Fprintf(os.Stderr, "Task %s is done already. This is its report.\n", chosen.ID)
		return printResult(stdout, chosen.Result, c.JSON)
	}
	if root, err := findCheckout(chosen.Scope); err != nil || root != chosen.Scope {
		return fmt.Errorf("the checkout of task %s is no longer at %s: put it back there", chosen.ID, chosen.Scope)
	}
	return drive(ctx, stdout, options, c.JSON)
}

func answered(needs []result.Need, answer string) (text string) {
	for _, need := range needs {
		if need.Kind == "question" {
			text += "\n\nYou asked: " + need.Action
		}
	}
	return text + "\n\nThe person who made the request says: " + answer
}

func (c *resumeCommand) choose(s *shelf) (task, error) {
	if c.ID != "" {
		found, _, err := s.find(c.ID)
		return found, err
	}
	tasks, err := s.here(c.Workspace)
	if err != nil {
		return task{}, err
	}
	for _, summary := range tasks {
		if t, err := s.read(summary); err != nil || t.Spec.Harness == "" {
			return t, err
		}
	}
	return task{}, launch.BadSettings(errors.New("this checkout has no task to resume: start one with `surehand run`, or name one by its id"))
}

// overStored keeps the settings that the task began with, since the agent may have changed the repository's config.
// Flags win over them, and so does a model variable that has been changed since.
func (c *resumeCommand) overStored(t task) (config.Config, error) {
	settings := t.Spec.Config
	if c.Config != "" {
		named, err := readConfig(c.Config, config.Parse)
		if err != nil {
			return settings, err
		}
		settings = named.Over(settings)
	}
	upper := c.settings()
	if upper.Models != nil || !slices.Equal(config.FromEnv(os.Getenv).Models, t.Spec.Variables) {
		upper.Models = overVariables(upper).Models
	}
	settings = upper.Over(settings)
	settings.Image = t.Spec.Config.Image // the work so far is there
	return settings, settings.Check()
}
