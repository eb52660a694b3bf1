package cli

import (
	"fmt"
	"os"
	"path/filepath"
)

// findCheckout returns the root of the repository that dir is in.
func findCheckout(dir string) (string, error) {
	start, err := filepath.Abs(dir)
	if err == nil {
		start, err = filepath.EvalSymlinks(start)
	}
	if err != nil {
		return "", fmt.Errorf("the workspace cannot be opened: %w", err)
	}
	for root := start; ; root = filepath.Dir(root) {
		if _, err := os.Stat(filepath.Join(root, ".git")); err == nil {
			return root, nil
		}
		if root == filepath.Dir(root) {
			return "", fmt.Errorf("%s is not in a git repository: run `git init` there, or name one with --workspace", start)
		}
	}
}

// home is the folder for local state.
func home() (string, error) {
	if dir := os.Getenv("SUREHAND_HOME"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := userDir("XDG_STATE_HOME", ".local/state")
	if err != nil {
		return "", fmt.Errorf("%w: set SUREHAND_HOME to a folder for Surehand's state", err)
	}
	return dir, nil
}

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
