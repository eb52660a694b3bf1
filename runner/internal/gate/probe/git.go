package probe

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
)

// git runs a command that only reads, and returns its lines. Exit status 1 is git's "there is none".
func git(ctx context.Context, dir string, args ...string) ([]string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", dir, "--no-optional-locks", "-c", "log.showSignature=false",
		"-c", "i18n.logOutputEncoding=UTF-8"}, args...)...)
	// As for the command itself, no GIT_DIR of ours may point it elsewhere.
	cmd.Env = append(process.Inherit("PATH", "HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM", "DEVELOPER_DIR"), "LC_ALL=C")
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()
	if failed, ran := errors.AsType[*exec.ExitError](err); ran {
		if failed.ExitCode() == 1 {
			return nil, nil
		}
		return nil, fmt.Errorf("git %s: %w: %.500s", args[0], err, strings.TrimSpace(string(failed.Stderr)))
	}
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == '\n' }), err
}

// gitLine is git for an answer of one line, or none.
func gitLine(ctx context.Context, dir string, args ...string) (string, error) {
	lines, err := git(ctx, dir, args...)
	return strings.Join(lines, "\n"), err
}

// commitAt returns "" if there is no such commit.
func commitAt(ctx context.Context, dir, revision string) (string, error) {
	return gitLine(ctx, dir, "rev-parse", "--quiet", "--verify", revision+"^{commit}")
}
