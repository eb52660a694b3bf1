package keys

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/gitcli"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

// minSearchBytes keeps a placeholder such as "none" from being found everywhere.
const minSearchBytes = 12

// Exposure is a way for others to get at a key.
type Exposure struct{ What, Fix string }

// Warn prints the exposures on standard error.
func Warn(exposures []Exposure) {
	for _, e := range exposures {
		fmt.Fprintf(os.Stderr, "WARNING: %s\n         %s\n", e.What, e.Fix)
	}
}

// Exposures looks at the file itself.
func (f File) Exposures() (found []Exposure) {
	info, err := os.Stat(f.Path)
	if err != nil {
		return nil
	}
	if f.tracked() {
		found = append(found, Exposure{"GIT TRACKS YOUR KEYS FILE, " + f.Path + ".",
			"Run `git rm --cached` on it and add it to .gitignore. If it was ever pushed, replace every key in it."})
	}
	if info.Mode().Perm()&0o077 != 0 {
		found = append(found, Exposure{f.Path + " is open to other users.", "Run `chmod 600` on it."})
	}
	return found
}

// tracked asks whichever repository holds the file, such as one of dotfiles.
func (f File) tracked() bool {
	path := files.Resolve(f.Path)
	// In a hook, git's variables name the repository that is being committed to.
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "GIT_") })
	git := gitcli.Git{Dir: filepath.Dir(path), Options: []string{"-c", "core.fsmonitor=false"}, Env: env}
	_, err := git.Output(context.Background(), nil, "ls-files", "--error-unmatch", "--", filepath.Base(path))
	return err == nil
}

// InIndex finds the keys in what git would commit next in checkout.
func (f File) InIndex(ctx context.Context, checkout string) (found []Exposure, err error) {
	sought := f.searchable()
	if len(sought) == 0 {
		return nil, nil
	}
	var patterns, output bytes.Buffer
	for _, credential := range sought {
		patterns.WriteString(credential.Key + "\n")
	}
	// The keys go in on standard input, since anyone can read a command line.
	stderr, err := gitcli.Git{Dir: checkout}.Stream(ctx, &patterns, &output, "grep", "--cached", "--text", "--null", "--only-matching", "--fixed-strings",
		"--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules", "-f", "-")
	if err != nil && (!gitcli.FoundNothing(err) || stderr != "") {
		return nil, fmt.Errorf("git cannot search for keys (%w): %.300q", errors.Unwrap(err), f.Redact(stderr))
	}
	for rest := output.String(); rest != ""; {
		var path, key string
		path, rest, _ = strings.Cut(rest, "\x00")
		key, rest, _ = strings.Cut(rest, "\n")
		variable := "a key"
		if i := slices.IndexFunc(sought, func(c model.Credential) bool { return c.Key == key }); i >= 0 {
			variable = sought[i].Variable
		}
		found = append(found, Exposure{fmt.Sprintf("GIT TRACKS A KEY: %q holds the value of %s.", f.Redact(path), variable),
			"Take it out and `git add` the file, or `git rm --cached` the file. If it was ever pushed, replace the key."})
	}
	slices.SortFunc(found, func(a, b Exposure) int { return strings.Compare(a.What, b.What) })
	return slices.Compact(found), nil
}

func (f File) searchable() []model.Credential {
	return slices.DeleteFunc(f.All(), func(c model.Credential) bool { return len(c.Key) < minSearchBytes || strings.Contains(c.Key, "\n") })
}

// Redact takes every key out of text.
func (f File) Redact(text string) string {
	for _, credential := range f.searchable() {
		text = strings.ReplaceAll(text, credential.Key, "[key]")
	}
	return text
}

const (
	hookStart = "#!/bin/sh\n# Written by `surehand keys --install-hook`. It refuses a commit that holds one of your model keys.\n"
	hookLine  = "`surehand keys --staged || exit 1`"
	// maxHookBytes is more than a hook of ours can have.
	maxHookBytes = 64 << 10
)

// InstallHook writes checkout's pre-commit hook, and returns its path. It replaces only a hook that it wrote.
func InstallHook(ctx context.Context, checkout string) (string, error) {
	output, err := gitcli.Git{Dir: checkout}.Output(ctx, nil, "rev-parse", "--git-common-dir", "--git-path", "hooks")
	if err != nil {
		return "", fmt.Errorf("git cannot say where the hooks are (%w): check that `git status` works here", errors.Unwrap(err))
	}
	gitDir, hooks, _ := strings.Cut(strings.TrimSuffix(output, "\n"), "\n")
	path := files.Resolve(filepath.Join(files.Within(checkout, hooks), "pre-commit"))
	if !files.Inside(files.Within(checkout, gitDir), path) {
		return "", fmt.Errorf("the hook %s may be shared with other people or repositories, so it was left alone: add the line %s to it", path, hookLine)
	}
	old, whole, err := files.Head(path, maxHookBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	// An editor's git may have no surehand on its PATH. If neither is found, the commit fails.
	script := hookStart + "surehand='" + strings.ReplaceAll(program, "'", `'\''`) + "'\n" +
		"[ -x \"$surehand\" ] || surehand=surehand\n\"$surehand\" keys --staged || exit 1\n"
	ours := whole && strings.HasPrefix(string(old), hookStart) && strings.Count(string(old), "\n") == strings.Count(script, "\n")
	if len(old) > 0 && !ours {
		return "", fmt.Errorf("%s exists, and was left alone: add the line %s to it", path, hookLine)
	}
	if err := files.Write(path, []byte(script)); err != nil {
		return "", err
	}
	return path, os.Chmod(path, 0o755)
}
