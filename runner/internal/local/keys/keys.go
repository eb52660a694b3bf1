// Package keys finds a person's model keys, stores them, and keeps them out of git.
package keys

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

// Load reads the stored keys. If they are exposed, it says so on standard error.
func Load() (File, error) {
	file, err := Read()
	if err != nil {
		return file, err
	}
	for _, exposure := range file.Exposures() {
		fmt.Fprintln(os.Stderr, exposure)
	}
	return file, nil
}

// Env lays the variables that are set over the stored keys.
func (f File) Env() model.Env {
	return model.Env{
		Get: func(name string) string {
			if stored := f.Keys[name]; stored != "" && !InEnvironment(name) {
				return stored
			}
			return os.Getenv(name)
		},
		Names: slices.AppendSeq(model.Names(os.Environ()), maps.Keys(f.Keys)),
	}
}

// InEnvironment reports whether a variable is set, and so wins over a stored key.
func InEnvironment(variable string) bool { return files.Text([]byte(os.Getenv(variable))) != "" }

// Alone is the environment in which the stored keys are the only ones.
func (f File) Alone() model.Env {
	get := func(name string) string {
		if _, isKey := model.KeySourceNamed(name); isKey {
			return f.Keys[name]
		}
		return os.Getenv(name)
	}
	return model.Env{Get: get, Names: slices.Collect(maps.Keys(f.Keys))}
}

// All lists every key, also a stored one that a variable overrides.
func (f File) All() []model.Credential {
	all := slices.Concat(f.Env().Credentials(), f.Alone().Credentials())
	slices.SortFunc(all, func(a, b model.Credential) int {
		return cmp.Or(len(b.Key)-len(a.Key), strings.Compare(a.Key, b.Key))
	})
	return slices.CompactFunc(all, func(a, b model.Credential) bool { return a.Key == b.Key })
}
