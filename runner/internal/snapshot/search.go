package snapshot

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/surehand-dev/surehand/runner/internal/process"
)

const maxListed = 300

// Grep searches the text files that git does not ignore, in a folder or glob if one is given.
func (r *Repo) Grep(pattern, within string) (string, error) {
	args := []string{"-c", "core.quotePath=false", "grep", "--untracked", "--no-color", "-nIP", "-e", pattern, "--"}
	if within != "" {
		args = append(args, strings.ReplaceAll(within, "**/", "*"))
	}
	var output process.Output
	_, err := r.shadow.with("LC_ALL=C.UTF-8").stream(nil, &output, args...)
	if exit := new(*exec.ExitError); errors.As(err, exit) && (*exit).ExitCode() == 1 {
		return "[no match]", nil
	}
	return output.String(), err
}

// Glob lists the files that git does not ignore. A pattern with no slash matches names in any folder,
// and a folder's name matches all that is in it.
func (r *Repo) Glob(pattern string) (string, error) {
	pattern = filepath.Clean(strings.TrimPrefix(pattern, r.Dir+"/"))
	if !doublestar.ValidatePattern(pattern) {
		return "", errors.New("the pattern is not a valid glob")
	}
	if pattern == "." || pattern == r.Dir {
		pattern = "**"
	} else if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	output, err := r.shadow.run("ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return "", err
	}
	paths := slices.DeleteFunc(splitNUL(output), func(path string) bool {
		if !doublestar.MatchUnvalidated(pattern+"/**", path) && !doublestar.MatchUnvalidated(pattern, path) {
			return true
		}
		_, err := os.Lstat(filepath.Join(r.Dir, path))
		return err != nil
	})
	slices.Sort(paths)
	switch {
	case len(paths) == 0:
		return "[no match]", nil
	case len(paths) > maxListed:
		paths = append(paths[:maxListed], fmt.Sprintf("[and %d more; narrow the pattern]", len(paths)-maxListed))
	}
	return process.Printable(strings.Join(paths, "\n")), nil
}
