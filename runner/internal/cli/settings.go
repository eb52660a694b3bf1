package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/surehand-dev/surehand/runner/config"
)

// maxConfigRead is past the config's own limit, so that its parser is the one to refuse.
const maxConfigRead = 4 << 20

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

func userDir(variable, underHome string) (string, error) {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Join(dir, "surehand"), nil
	}
	dir, err := os.UserHomeDir()
	return filepath.Join(dir, underHome, "surehand"), err
}

// loadSettings lays flags over variables over the repository's config, or named, over the user's.
func loadSettings(flags config.Config, checkout, named string) (config.Config, error) {
	var user config.Config
	if dir, err := userDir("XDG_CONFIG_HOME", ".config"); err == nil {
		if user, err = readConfig(filepath.Join(dir, "config.yml"), config.Parse); err != nil && !errors.Is(err, os.ErrNotExist) {
			return user, err
		}
	}
	path, parse := named, config.Parse
	if named == "" {
		path, parse = filepath.Join(checkout, config.Path), config.ParseRepository
	}
	project, err := readConfig(path, parse)
	if err != nil && (named != "" || !errors.Is(err, os.ErrNotExist)) {
		return project, err
	}
	settings := overVariables(flags).Over(project.Over(user))
	return settings, settings.Check()
}

// overVariables keeps SUREHAND_BASE_URL when --model names another model, unless that address was meant for another
// provider, which must not get this one's key.
func overVariables(flags config.Config) config.Config {
	variables := config.FromEnv(os.Getenv)
	if len(flags.Models) > 0 && len(variables.Models) > 0 {
		named, _, _ := strings.Cut(flags.Models[0].Model, "/")
		if provider, _, _ := strings.Cut(variables.Models[0].Model, "/"); strings.EqualFold(provider, named) {
			variables.Models[0].Model = ""
		}
	}
	return flags.Over(variables)
}

func readConfig(path string, parse func(string, []byte) (config.Config, error)) (config.Config, error) {
	file, err := os.Open(path)
	if err != nil {
		return config.Config{}, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxConfigRead))
	if err != nil {
		return config.Config{}, err
	}
	return parse(path, content)
}
