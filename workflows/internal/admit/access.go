package admit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/workflows/internal/repo"
)

// access knows the repository's config, and who may ask for work.
type access struct {
	*repo.Repo
	// config is nil until it has been read.
	config *storedConfig
}

// roles are the ones that may write, least first.
var roles = []string{"write", "maintain", "admin"}

// stranger is the refusal of someone with no write permission.
type stranger struct{ error }

// roleOf looks the person's permission up now, and fails closed.
func (r *access) roleOf(ctx context.Context, login string) (string, error) {
	if login == "" {
		return "", errors.New("the run names no actor, so nobody's permission can be checked; this step works only inside a workflow run")
	}
	role, err := r.API.Role(ctx, login)
	if err != nil {
		return "", fmt.Errorf("the task was not started, because the permission of %q could not be checked: %w", login, err)
	}
	if !slices.Contains(roles, role) {
		return "", stranger{fmt.Errorf("%q has no write permission on %s; ask someone who has it to start the task", login, r.Run.Repository)}
	}
	return role, nil
}

// authorise demands the role that the config asks for.
func (r *access) authorise(ctx context.Context, login string) error {
	role, err := r.roleOf(ctx, login)
	if err != nil {
		return err
	}
	return r.demandRole(ctx, login, role)
}

func (r *access) demandRole(ctx context.Context, login, role string) error {
	settings, _, err := r.settings(ctx, config.Config{})
	if err != nil {
		return err
	}
	if least := settings.GitHub.Role; slices.Index(roles, role) < slices.Index(roles, least) {
		return stranger{fmt.Errorf("%q has the role %s, and github.role in %s asks for %s; ask someone who has it", login, role, config.Path, least)}
	}
	return nil
}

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
