package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/internal/local"
	"github.com/surehand-dev/surehand/runner/internal/local/laptop"
)

type adapterCommand struct {
	Install adapterInstallCommand `cmd:"" help:"Add hooks and a standing instruction to one project."`
}

type adapterInstallCommand struct {
	Runtime string `arg:"" help:"claude-code, codex or copilot."`
	Project string `placeholder:"DIR" default:"." help:"A folder in the repository."`
	Print   bool   `help:"Print the files, and write nothing."`
}

func (c *adapterInstallCommand) Run(stdout io.Writer) error {
	harness, err := laptop.Named(c.Runtime)
	if err != nil {
		return fault.Usage(err)
	}
	project, err := hookedProject(c.Project)
	if err == nil {
		err = harness.Install(project, c.Print, stdout)
	}
	return fault.Usage(err)
}

func hookedProject(dir string) (project laptop.Project, err error) {
	project.Root, err = local.FindCheckout(dir)
	if err != nil {
		return project, fmt.Errorf("%s is not a folder in a git repository: run `git init` there, or name another project", dir)
	}
	project.Home, _ = local.Home() // without one, the hook goes on as for any ledger that cannot be opened
	project.Config, err = local.LoadSettings(config.Config{}, project.Root, "")
	return project, err
}

type instructionsCommand struct{}

func (instructionsCommand) Run(stdout io.Writer) error {
	_, err := io.WriteString(stdout, laptop.Instructions)
	return err
}

type hookCommand struct {
	Runtime string `arg:"" help:"claude-code, codex or copilot."`
	Event   string `arg:"" help:"prompt, before-tool, after-tool or stop."`

	origin Origin
}

func (c *hookCommand) Run(ctx context.Context, stdout io.Writer) error {
	debug.SetGCPercent(400) // most hooks then end before their first collection
	harness, err := laptop.Named(c.Runtime)
	if err == nil {
		err = harness.Hook(ctx, c.Event, hookedProject, c.origin.TendLease, os.Stdin, stdout)
	}
	return fault.Usage(err) // its exit code, 2, is the one at which a harness blocks
}

type replayCommand struct {
	ID     string `arg:"" help:"The start of a session's id."`
	Config string `placeholder:"FILE" help:"The config to judge by (default: that of the session's checkout, as it is now)."`
}

func (c *replayCommand) Run(ctx context.Context, stdout io.Writer) error {
	return local.WithStore(func(s *local.Store) error {
		t, _, err := s.Find(c.ID)
		if err != nil {
			return err
		}
		harness, err := laptop.Named(t.Spec.Harness)
		if err != nil {
			return fault.Usage(fmt.Errorf("task %s was not recorded by hooks; to replay Surehand's own agent, use `surehand run` with --record, and then --replay", t.ID))
		}
		project := laptop.Project{Root: t.Scope}
		project.Config, err = local.LoadSettings(config.Config{}, t.Scope, c.Config)
		if err != nil {
			return fault.Usage(err)
		}
		entries, err := s.Ledger.Entries(t.ID)
		if err != nil {
			return err
		}
		return harness.Replay(ctx, project, t.ID, entries, stdout)
	})
}
