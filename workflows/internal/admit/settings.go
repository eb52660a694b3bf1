package admit

import (
	"cmp"
	"context"
	"fmt"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/workflows/internal/repo"
)

// storedConfig is the repository's config, and the commit of the default branch that it was read from.
type storedConfig struct {
	config.Config
	commit string
	err    error
}

// settings lays the inputs over the config of the default branch, which an unreviewed branch cannot change.
func (r *access) settings(ctx context.Context, inputs config.Config) (settings config.Config, commit string, err error) {
	if r.config == nil {
		r.config = &storedConfig{}
		r.config.err = r.readConfig(ctx, r.config)
	}
	settings = inputs.Over(r.config.Config)
	if r.config.err != nil {
		return inputs.WithDefaults(), "", r.config.err
	}
	return settings.WithDefaults(), r.config.commit, settings.Check()
}

// legSettings are settings under which a leg is to run.
func (r *access) legSettings(ctx context.Context, inputs config.Config) (config.Config, string, error) {
	settings, commit, err := r.settings(ctx, inputs)
	return settings, commit, cmp.Or(err, r.Run.CheckImage(settings))
}

func (r *access) readConfig(ctx context.Context, into *storedConfig) error {
	refs, err := r.Git.Refs(ctx)
	if err != nil {
		return repo.ExplainDenial("reading the repository", "contents: write", err)
	}
	head := refs.Branch(refs.DefaultBranch)
	if head.IsZero() {
		return fmt.Errorf("%s has no commit on its default branch; push one first", r.Run.Repository)
	}
	into.commit = head.String()
	data, err := r.API.File(ctx, into.commit, config.Path)
	if err != nil {
		return fmt.Errorf("reading the config: %w", err)
	}
	into.Config, err = config.ParseRepository(config.Path, data)
	return err
}
