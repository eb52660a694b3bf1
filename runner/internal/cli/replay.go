package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/internal/local"
	"github.com/surehand-dev/surehand/runner/internal/local/laptop"
)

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
