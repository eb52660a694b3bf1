package work

import (
	"context"
	"errors"
	"time"

	"github.com/surehand-dev/surehand/bot/internal/app"
	"github.com/surehand-dev/surehand/runner/config"
)

// configLife is how long a changed trigger or label may go unnoticed. Until then, talk that is not for us costs no request.
const configLife = 30 * time.Second

// repositoryConfig is what the bot must know of a repository.
type repositoryConfig struct {
	options config.GitHub
	branch  string
}

type configKey struct {
	installation int64
	repository   string
}

func (t *task) configKey() configKey { return configKey{t.Installation, t.Repository} }

// config reads the default branch's. A broken one gives the defaults, so that admit is reached and says what is wrong.
func (t *task) config(ctx context.Context) (found repositoryConfig, err error) {
	if known, fresh := t.configs.Get(t.configKey()); fresh {
		return known, nil
	}
	stale := time.Now().Add(configLife)
	found.branch, err = t.github.DefaultBranch(ctx)
	if err != nil {
		return found, err
	}
	data, err := t.github.File(ctx, "", config.Path)
	if err != nil && !errors.Is(err, app.ErrNotAFile) {
		return found, err
	}
	parsed, err := config.ParseRepository(config.Path, data)
	if err != nil {
		parsed = config.Config{}
	}
	found.options = parsed.WithDefaults().GitHub
	t.configs.Put(t.configKey(), found, stale)
	return found, nil
}
