package githubtest

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

//go:embed pre-receive.sh
var preReceiveHook string

// tokenHooks is a folder in GitDir whose hooks run only for pushes over HTTP.
const tokenHooks = "token-hooks"

func (s *gitServer) initRepository() error {
	hooks := filepath.Join(s.GitDir, tokenHooks)
	if err := os.MkdirAll(hooks, 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(hooks, "pre-receive"), []byte(preReceiveHook), 0o755); err != nil {
		return err
	}
	_, err := s.git(nil, "init", "--quiet", "--bare", "--template=", "--initial-branch="+defaultBranch)
	return err
}

// gitCommand starts from an empty environment, so that the user's git
// configuration has no say.
func (s *gitServer) gitCommand(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = s.GitDir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"),
		"GIT_DIR=" + s.GitDir,
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_LITERAL_PATHSPECS=1",
	}
	return cmd
}

func (s *gitServer) git(stdin io.Reader, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := s.gitCommand(context.Background(), args...)
	cmd.Stdin, cmd.Stderr = stdin, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(out), nil
}

// line is git's answer of one line, or "" if git refuses.
func (s *gitServer) line(args ...string) string {
	out, _ := s.git(nil, args...)
	return strings.TrimSpace(out)
}

// resolve returns the commit that a name or a hash leads to, or "".
func (s *gitServer) resolve(name string) string {
	return s.line("rev-parse", "--verify", "--end-of-options", name+"^{commit}")
}

// refTarget returns what the ref of exactly this full name points at, or "".
func (s *gitServer) refTarget(ref string) string {
	if !strings.HasPrefix(ref, "refs/") || path.Clean(ref) != ref {
		return ""
	}
	found, err := dotgit.New(osfs.New(s.GitDir)).Ref(plumbing.ReferenceName(ref))
	if err != nil {
		return ""
	}
	return found.Hash().String()
}

func (s *gitServer) branchTip(branch string) string {
	return s.refTarget("refs/heads/" + branch)
}

// Commit adds a person's commit that writes files, given by path, on top of
// the branch, and returns its SHA. A new branch is made from main.
func (s *gitServer) Commit(branch string, files map[string]string) (sha string, err error) {
	defer s.lock()()
	if _, err := s.git(nil, "check-ref-format", "refs/heads/"+branch); err != nil {
		return "", fmt.Errorf("%q is no valid branch name", branch)
	}
	parent := cmp.Or(s.branchTip(branch), s.branchTip(defaultBranch))
	return s.commitFiles("refs/heads/"+branch, parent, "Update "+branch+"\n", files)
}

func (s *gitServer) commitFiles(ref, parent, message string, files map[string]string) (sha string, err error) {
	var stream bytes.Buffer
	fmt.Fprintf(&stream, "commit %s\nmark :1\n", ref)
	fmt.Fprintf(&stream, "committer Developer <developer@example.com> %d +0000\n", time.Now().Unix())
	fmt.Fprintf(&stream, "data %d\n%s", len(message), message)
	if parent != "" {
		fmt.Fprintf(&stream, "from %s\n", parent)
	}
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(&stream, "M 100644 inline \"%s\"\ndata %d\n%s\n", quote.Replace(path), len(files[path]), files[path])
	}
	stream.WriteString("\nget-mark :1\n")
	out, err := s.git(&stream, "fast-import", "--quiet")
	return strings.TrimSpace(out), err
}

// RequireSignatures adds a ruleset that lets no token push an unsigned commit to a branch.
func (s *gitServer) RequireSignatures() error {
	_, err := s.git(nil, "config", "rules.signatures", "true")
	return err
}
