package githubtest_test

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"

	"github.com/surehand-dev/surehand/internal/githubtest"
)

// clone is a checkout that real git keeps in step with the stand-in.
type clone struct {
	t          *testing.T
	dir, token string
}

func newClone(t *testing.T, s *githubtest.Server, flags ...string) clone {
	t.Helper()
	c := clone{t, t.TempDir(), s.Token(writer)}
	c.must(append([]string{"clone", s.URL + "/" + s.Repository, "."}, flags...)...)
	return c
}

func (c clone) git(args ...string) (string, error) {
	auth := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + c.token))
	cmd := exec.Command("git", append([]string{
		"-c", "http.extraHeader=Authorization: Basic " + auth, "-c", "user.name=Test", "-c", "user.email=test@example.com",
	}, args...)...)
	cmd.Dir = c.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0"}
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func (c clone) must(args ...string) string {
	c.t.Helper()
	out, err := c.git(args...)
	if err != nil {
		c.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return out
}

func (c clone) refused(want string, args ...string) {
	c.t.Helper()
	if out, err := c.git(args...); err == nil || !strings.Contains(out, want) {
		c.t.Errorf("git %v: error %v, want a refusal with %q in:\n%s", args, err, want, out)
	}
}

func (c clone) commit(path string, data []byte) {
	c.t.Helper()
	file := filepath.Join(c.dir, path)
	check(c.t, os.MkdirAll(filepath.Dir(file), 0o755))
	check(c.t, os.WriteFile(file, data, 0o644))
	c.must("add", "-A")
	c.must("commit", "-m", "Change")
}

func TestPushAndFetch(t *testing.T) {
	s := newServer(t)
	old := commit(t, s, "main", map[string]string{"a \"b\"\n.txt": "old"})
	commit(t, s, "main", map[string]string{"new.txt": "new"})
	c := newClone(t, s, "--depth=1")

	noise := make([]byte, 2<<20) // past git's buffer, so that the body is chunked
	rand.Read(noise)
	c.commit("noise.bin", noise)
	c.must("push", "origin", "HEAD:refs/heads/"+oddBranch, "HEAD:refs/surehand/tasks/1")
	head := c.must("rev-parse", "HEAD")
	if refs := c.must("ls-remote", s.URL+"/"+s.Repository+".git"); strings.Count(refs, head) != 2 {
		t.Errorf("want two refs at %s:\n%s", head, refs)
	}
	c.must("-c", "protocol.version=0", "fetch", "--depth=1", "origin", old)
	if got := c.must("show", old+":a \"b\"\n.txt"); got != "old" {
		t.Errorf("file at the old commit = %q", got)
	}
	partial := newClone(t, s, "--filter=blob:none", "--bare")
	if objects := partial.must("rev-list", "--objects", "--missing=print", "main"); !strings.Contains(objects, "?") {
		t.Errorf("the filter left out no blob:\n%s", objects)
	}
}

func TestGzippedFetchRequest(t *testing.T) {
	s := newServer(t)
	for i := range 25 { // git compresses a request of more than 1 KB
		commit(t, s, fmt.Sprint("b", i), nil)
	}
	seen := countHeader(s, "Content-Encoding", "gzip")
	newClone(t, s)
	if seen.Load() == 0 {
		t.Error("git sent no compressed request")
	}
}

func TestGitNeedsPermission(t *testing.T) {
	s := newServer(t)
	c := newClone(t, s)
	c.commit("a.txt", []byte("a"))
	c.token = s.Token(map[string]string{"contents": "read"})
	c.must("fetch")
	c.refused("Write access to repository not granted", "push")
	c.token = s.Token(nil)
	c.refused("Repository not found", "fetch")
	c.token = "wrong"
	c.refused("could not read Username", "fetch")
}

func TestWorkflowFilesCannotBePushed(t *testing.T) {
	s := newServer(t)
	commit(t, s, "main", map[string]string{".github/workflows/ci.yml": "on: push"})
	refusal := func(name string) string {
		return "(refusing to allow a GitHub App to create or update workflow `.github/workflows/" + name + "` without `workflows` permission)"
	}
	c := newClone(t, s)
	c.commit("a.txt", []byte("a"))
	c.must("push", "origin", "HEAD:refs/heads/plain", "HEAD:refs/heads/other")
	c.must("push", "origin", ":refs/heads/other")

	c.must("mv", ".github/workflows/ci.yml", "ci.yml")
	c.must("commit", "-m", "Move")
	c.refused(refusal("ci.yml"), "push", "origin", "HEAD:refs/heads/plain")
	c.must("reset", "--hard", "HEAD~")
	c.commit(".github/workflows/修正.yml", []byte("on: push"))
	c.refused(refusal("修正.yml"), "push", "origin", "HEAD:refs/heads/added")
	c.must("reset", "--hard", "HEAD~")

	commit(t, s, "main", map[string]string{".github/workflows/ci.yml": "on: issues"})
	c.must("push", "origin", ":refs/heads/plain")
	c.refused(refusal("ci.yml"), "push", "origin", "HEAD:refs/heads/from-old-base")
	c.token = s.Token(map[string]string{"contents": "write", "workflows": "write"})
	c.must("push", "origin", "HEAD:refs/heads/from-old-base")
}

func TestBadObjectsCannotBePushed(t *testing.T) {
	s := newServer(t)
	c := newClone(t, s)
	c.refused("hidden ref", "push", "origin", "HEAD:refs/pull/1/head")

	tree := filepath.Join(t.TempDir(), "tree")
	blob := c.must("rev-parse", "HEAD:README.md")
	var id []byte
	_, err := fmt.Sscanf(blob, "%x", &id)
	check(t, err)
	check(t, os.WriteFile(tree, append([]byte("100644 .GIT\x00"), id...), 0o644))
	bad := c.must("commit-tree", "-m", "Bad", c.must("hash-object", "-w", "-t", "tree", "--literally", tree))
	c.refused("hasDotgit", "push", "origin", bad+":refs/heads/bad")

	c.commit("big file.bin", make([]byte, 100<<20+1))
	c.refused("File big file.bin is 100.00 MB; this exceeds GitHub's file size limit", "push")
}

func TestRefusalReachesAClientWithoutSideBand(t *testing.T) {
	s := newServer(t)
	c := newClone(t, s)
	c.commit(".github/workflows/ci.yml", []byte("on: push"))
	repo, err := git.PlainOpen(c.dir)
	check(t, err)
	err = repo.Push(&git.PushOptions{Auth: &githttp.BasicAuth{Username: "x-access-token", Password: c.token}})
	if err == nil || !strings.Contains(err.Error(), "without `workflows` permission") {
		t.Errorf("push: %v", err)
	}
}
