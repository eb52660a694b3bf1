package container

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const token = "not-a-" + "real-token"

func shell(t testing.TB, dir, script string) string {
	t.Helper()
	cmd := exec.Command("bash", "-euc", script)
	cmd.Dir = dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "TOKEN=" + token, "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file",
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com",
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// checkout makes a repository with a submodule and a nested one, and a token in each place where git may keep one.
func checkout(t testing.TB) string {
	dir := t.TempDir()
	shell(t, dir, `
		git init -q lib; echo lib >lib/lib.txt; git -C lib add .; git -C lib commit -qm lib
		git init -q top; cd top
		echo 'echo ran' >run.sh; chmod +x run.sh; echo $TOKEN >../outside; ln -s ../outside link
		git submodule -q add ../lib vendor/config; git add .; git commit -qm top; git pack-refs --all
		git clone -q ../lib nested; echo nested >>.git/info/exclude; echo new >'é new'; mkfifo pipe
		for g in .git .git/modules/vendor/config nested/.git; do
			git config -f $g/config remote.origin.url https://x:$TOKEN@example.com/o/r.git
			git config -f $g/config http.extraheader "AUTHORIZATION: $TOKEN"
			mkdir -p $g/hooks; echo $TOKEN | tee $g/FETCH_HEAD $g/hooks/pre-commit $g/logs/HEAD $g/config.worktree
		done`)
	return filepath.Join(dir, "top")
}

// unpacked returns the workspace that an archive of source gives.
func unpacked(t *testing.T, source string) string {
	t.Helper()
	dir := t.TempDir()
	var archive bytes.Buffer
	if err := writeArchive(&archive, os.DevNull, source); err != nil {
		t.Fatal(err)
	}
	if bytes.Contains(archive.Bytes(), []byte(token)) {
		t.Error("the archive holds the token")
	}
	untar := exec.Command("tar", "-xf", "-", "-C", dir)
	untar.Stdin = &archive
	if out, err := untar.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return filepath.Join(dir, Workspace)
}

func TestArchiveKeepsTheCheckoutAndNoToken(t *testing.T) {
	source := checkout(t)
	workspace := unpacked(t, source)
	const state = `git fsck; git status --porcelain; ./run.sh; readlink link
		for d in . vendor/config nested; do git -C $d log --oneline; git -C $d status --porcelain; done`
	if got, want := shell(t, workspace, state), shell(t, source, state); got != want {
		t.Errorf("the copy gives\n%s\nwant\n%s", got, want)
	}
	if got := shell(t, workspace, "git remote get-url origin"); got != "https://example.com/o/r.git" {
		t.Errorf("origin = %q", got)
	}
}

func TestArchiveOfOtherKindsOfCheckout(t *testing.T) {
	const commit = "; echo a >r/a; git -C r add a; git -C r commit -qm one; "
	for name, script := range map[string]string{
		"linked worktree": "git init -q r" + commit + "git -C r worktree add -q ../source; git -C source commit -qm two --allow-empty",
		"sha256":          "git init -q --object-format=sha256 r" + commit + "mv r source",
		"split index":     "git init -q r" + commit + "git -C r update-index --split-index; mv r source",
		"shallow":         "git init -q r" + commit + "git -C r commit -qm two --allow-empty; git clone -q --depth 1 file://$PWD/r source",
		"no files":        "git init -q r" + commit + "git clone -q --no-checkout r source",
		"behind a link":   "git init -q r" + commit + "ln -s r source",
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			shell(t, dir, script)
			source := filepath.Join(dir, "source")
			const state = "git log --oneline; git status --porcelain"
			if got, want := shell(t, unpacked(t, source), state), shell(t, source, state); got != want {
				t.Errorf("the copy gives %q, want %q", got, want)
			}
		})
	}
}

func TestArchiveRefusesWhatGitCouldNotUse(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, "mkdir plain; git init -q r; git -C r commit -qm one --allow-empty; git clone -q --shared r shared; truncate -s 1T r/.git/config")
	for source, want := range map[string]string{"plain": "top folder of a git checkout", "shared": "--shared", "r": "over 16 MiB"} {
		wantError(t, writeArchive(&bytes.Buffer{}, os.DevNull, filepath.Join(dir, source)), want)
	}
}

func TestWithoutCredentials(t *testing.T) {
	for remote, want := range map[string]string{
		"https://" + token + "@example.com/o/r":     "https://example.com/o/r",
		"https://example.com:8443/o/r?key=" + token: "https://example.com:8443/o/r",
		"https://" + token + "/x@example.com/o/r":   "",
		"git@example.com:o/r.git":                   "ssh://example.com/o/r.git",
		token + "@example.com:o/r.git":              "",
		"/srv/r.git":                                "",
	} {
		if got := withoutCredentials(remote); got != want {
			t.Errorf("%q gives %q, want %q", remote, got, want)
		}
	}
}

func TestNoEngine(t *testing.T) {
	t.Setenv("DOCKER_HOST", "unix://"+filepath.Join(t.TempDir(), "s"))
	_, err := Start(t.Context(), Spec{Image: "example"})
	wantError(t, err, "DOCKER_HOST", "--image host")
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error = %v, want it to say %q", err, part)
		}
	}
}
