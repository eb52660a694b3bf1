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
	// config reads the repository only once.
	config func() (storedConfig, error)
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
	return r.demandRole(login, role)
}

func (r *access) demandRole(login, role string) error {
	settings, _, err := r.settings(config.Config{})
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
}

// settings lays the inputs over the config of the default branch, which an unreviewed branch cannot change.
func (r *access) settings(inputs config.Config) (settings config.Config, commit string, err error) {
	stored, err := r.config()
	if err != nil {
		return inputs.WithDefaults(), "", err
	}
	settings = inputs.Over(stored.Config)
	return settings.WithDefaults(), stored.commit, settings.Check()
}

// legSettings are settings under which a leg is to run.
func (r *access) legSettings(inputs config.Config) (config.Config, string, error) {
	settings, commit, err := r.settings(inputs)
	return settings, commit, cmp.Or(err, r.Run.CheckImage(settings))
}

func readConfig(ctx context.Context, r *repo.Repo) (none storedConfig, err error) {
	refs, err := r.Git.Refs(ctx)
	if err != nil {
		return none, repo.ExplainDenial("reading the repository", "contents: write", err)
	}
	head := refs.Tip(refs.DefaultBranch)
	if head == "" {
		return none, fmt.Errorf("%s has no commit on its default branch; push one first", r.Run.Repository)
	}
	data, err := r.API.File(ctx, head, config.Path)
	if err != nil {
		return none, fmt.Errorf("reading the config: %w", err)
	}
	parsed, err := config.ParseRepository(config.Path, data)
	return storedConfig{parsed, head}, err
}
