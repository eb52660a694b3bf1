package work

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/surehand-dev/surehand/bot/internal/app"
	"github.com/surehand-dev/surehand/bot/internal/store"
	"github.com/surehand-dev/surehand/runner/config"
)

// configLife is how long a changed trigger or label may go unnoticed. Until then, talk that is not for us costs no request.
const configLife = 30 * time.Second

// repositoryConfig is what the bot must know of a repository.
type repositoryConfig struct {
	options config.GitHub
	branch  string
	read    time.Time
}

type configKey struct {
	installation int64
	repository   string
}

type configs struct {
	mu    sync.Mutex
	known map[configKey]repositoryConfig
	swept time.Time
}

func (c *configs) get(d store.Delivery) (found repositoryConfig, fresh bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	found = c.known[configKey{d.Installation, d.Repository}]
	return found, time.Since(found.read) < configLife
}

func (c *configs) put(d store.Delivery, found repositoryConfig) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.known == nil {
		c.known = map[configKey]repositoryConfig{}
	}
	if time.Since(c.swept) > configLife {
		maps.DeleteFunc(c.known, func(_ configKey, old repositoryConfig) bool { return time.Since(old.read) > configLife })
		c.swept = time.Now()
	}
	c.known[configKey{d.Installation, d.Repository}] = found
}

func (c *configs) forget(d store.Delivery) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.known, configKey{d.Installation, d.Repository})
}

// config reads the default branch's. A broken one gives the defaults, so that admit is reached and says what is wrong.
func (t *task) config(ctx context.Context) (found repositoryConfig, err error) {
	if known, fresh := t.configs.get(t.Delivery); fresh {
		return known, nil
	}
	found.read = time.Now()
	if found.branch, err = t.github.DefaultBranch(ctx); err != nil {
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
	t.configs.put(t.Delivery, found)
	return found, nil
}
