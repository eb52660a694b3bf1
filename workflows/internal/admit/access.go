package admit

import (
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
