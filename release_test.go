package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const releasedImage = "registry.example.com/surehand@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

// terminal runs bash in a folder outside the checkout, with $CHECKOUT and a git identity set.
type terminal struct {
	t   *testing.T
	dir string
	env []string
}

func newTerminal(t *testing.T) terminal {
	checkout, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	return terminal{t, t.TempDir(), append(os.Environ(), "CHECKOUT="+checkout, "IMAGE="+releasedImage,
		"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_ALLOW_PROTOCOL=file",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com")}
}

func (term terminal) try(script string) (string, error) {
	command := exec.CommandContext(term.t.Context(), "bash", "-euo", "pipefail", "-c", script)
	command.Dir, command.Env = term.dir, append(term.env, "PWD="+term.dir)
	output, err := command.CombinedOutput()
	return strings.TrimSpace(string(output)), err
}

func (term terminal) run(script string) string {
	term.t.Helper()
	output, err := term.try(script)
	if err != nil {
		term.t.Fatalf("%s\n%v\n%s", script, err, output)
	}
	return output
}

func (term terminal) expect(script, want string) {
	term.t.Helper()
	if got := term.run(script); got != want {
		term.t.Errorf("%s\ngot:\n%s\nwant:\n%s", script, got, want)
	}
}

// newOrigin commits what fill puts in the folder source, pushes it to origin.git beside it, and enters source.
func newOrigin(t *testing.T, fill string) terminal {
	term := newTerminal(t)
	term.run(`git init -q --bare -b main origin.git; git init -q -b main source; cd source; ` + fill + `
		git add .; git commit -qm Start; git remote add origin "file://${PWD%/*}/origin.git"; git push -q origin main`)
	term.dir = filepath.Join(term.dir, "source")
	return term
}

func TestReleaseTagNamesTheImageByDigest(t *testing.T) {
	term := newOrigin(t, `cp "$CHECKOUT/action.yml" .`)
	start := term.run(`git rev-parse main`)
	term.expect(`"$CHECKOUT/.ci/tag-release" --check v1.2.3; git tag`, "")
	term.run(`"$CHECKOUT/.ci/tag-release" v1.2.3 "$IMAGE"`)
	term.expect(`git describe --exact-match`, "v1.2.3")
	term.expect(`git -C ../origin.git rev-parse main v1.2.3^`, start+"\n"+start)
	term.expect(`git -C ../origin.git diff main v1.2.3 | grep '^[-+] '`, "-  image: Dockerfile\n+  image: docker://"+releasedImage)
}

func TestReleaseRefusalsPushNothing(t *testing.T) {
	for _, c := range []struct{ before, args, want string }{
		{"", `1.2.3 "$IMAGE"`, "must look like v1.2.3"},
		{"", `--check v2.0.0`, "below v2"},
		{"", `v1.2.3 registry.example.com/surehand:latest`, "NAME@sha256:DIGEST"},
		{"", `v1.2.3`, "usage"},
		{"git -C ../origin.git tag v1.2.3 main", `v1.2.3 "$IMAGE"`, "exists already"},
		{"touch stray", `v1.2.3 "$IMAGE"`, "has changes"},
		{`"$CHECKOUT/.ci/tag-release" v1.2.2 "$IMAGE"`, `v1.2.3 "$IMAGE"`, "release from a branch"},
	} {
		term := newOrigin(t, `cp "$CHECKOUT/action.yml" .`)
		term.run(c.before)
		refs := term.run(`git ls-remote origin`)
		if output, err := term.try(`"$CHECKOUT/.ci/tag-release" ` + c.args); err == nil || !strings.Contains(output, c.want) {
			t.Errorf("%s: got %v and %q, want %q", c.args, err, output, c.want)
		}
		term.expect(`git ls-remote origin`, refs)
	}
}
