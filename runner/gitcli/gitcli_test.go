package gitcli

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func isolated(t *testing.T) Git {
	return Git{Dir: must(filepath.EvalSymlinks(t.TempDir())), Env: []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"},
		Options: []string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}}
}

func TestGitGetsItsOptionsAndOnlyItsEnvironment(t *testing.T) {
	t.Setenv("GIT_AUTHOR_NAME", "Inherited")
	git := isolated(t)
	if got := must(git.Output(t.Context(), nil, "var", "GIT_AUTHOR_IDENT")); !strings.HasPrefix(got, "Test <test@example.com>") {
		t.Errorf("the author is %q", got)
	}
	if _, err := git.Output(t.Context(), nil, "config", "no.such"); !FoundNothing(err) {
		t.Errorf("a missing setting gives %v", err)
	}
	_, err := git.Output(t.Context(), nil, "hash-object", "missing")
	if err == nil || FoundNothing(err) || !strings.HasPrefix(err.Error(), "git hash-object: exit status 128: fatal: ") {
		t.Errorf("a missing file gives %v", err)
	}
}

func TestALinkedWorktreeIsFoundAsGitFindsIt(t *testing.T) {
	git := isolated(t)
	for _, command := range []string{"init -q", "commit -q --allow-empty -m first", "worktree add -q linked"} {
		must(git.Output(t.Context(), nil, strings.Fields(command)...))
	}
	for _, top := range []string{git.Dir, filepath.Join(git.Dir, "linked")} {
		git.Dir = must(os.MkdirTemp(top, "inner"))
		want := must(git.Output(t.Context(), nil, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir"))
		root, found, err := Root(git.Dir)
		if got := root + "\n" + Dir(root) + "\n" + CommonDir(Dir(root)) + "\n"; got != want || !found {
			t.Errorf("got %q (%v), want %q", got, err, want)
		}
	}
}

func TestAPipeIsNotRead(t *testing.T) {
	root := t.TempDir()
	pipe := filepath.Join(root, ".git")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil || Dir(root) != pipe {
		t.Errorf("got %q: %v", Dir(root), err)
	}
}
