package local

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/gitcli"
)

// FindCheckout returns the root of the repository that dir is in.
func FindCheckout(dir string) (string, error) {
	root, found, err := gitcli.Root(dir)
	if err != nil {
		return "", fmt.Errorf("the workspace cannot be opened: %w", err)
	} else if !found {
		return "", fault.Fixable{Cause: fmt.Errorf("%s is not in a git repository", root), Mark: ": ", Fix: "run `git init` there, or name one with --workspace"}
	}
	return root, nil
}

// Home is the folder for local state.
var Home = sync.OnceValues(func() (string, error) {
	if dir := os.Getenv("SUREHAND_HOME"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := userDir("XDG_STATE_HOME", ".local/state")
	if err != nil {
		return "", fmt.Errorf("%w: set SUREHAND_HOME to a folder for Surehand's state", err)
	}
	return dir, nil
})

func userConfigPath() (string, error) {
	dir, err := userDir("XDG_CONFIG_HOME", ".config")
	return filepath.Join(dir, "config.yml"), err
}

func userDir(variable, underHome string) (string, error) {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Join(dir, "surehand"), nil
	}
	dir, err := os.UserHomeDir()
	return filepath.Join(dir, underHome, "surehand"), err
}
