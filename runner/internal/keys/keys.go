// Package keys finds a person's model keys.
package keys

import (
	"os"

	"github.com/surehand-dev/surehand/runner/internal/model"
)

// Load returns the environment in which models are opened.
func Load() (model.Env, error) {
	return model.Env{Get: os.Getenv, Names: model.Names(os.Environ())}, nil
}
