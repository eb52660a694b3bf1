package probe

import (
	"context"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/gitcli"
	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
)

// git runs a command that only reads, and returns its lines. Exit status 1 is git's "there is none".
func git(ctx context.Context, dir string, args ...string) ([]string, error) {
	output, err := gitcli.Git{
		Options: []string{"-C", dir, "--no-optional-locks", "-c", "log.showSignature=false", "-c", "i18n.logOutputEncoding=UTF-8"},
		// No GIT_DIR of ours may point it elsewhere.
		Env:       append(process.Inherit("PATH", "HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM", "DEVELOPER_DIR"), "LC_ALL=C"),
		WaitDelay: time.Second,
	}.Output(ctx, nil, args...)
	if gitcli.FoundNothing(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return strings.FieldsFunc(output, func(r rune) bool { return r == '\n' }), nil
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
