package workflows

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFetchMakesAShallowRepositoryForRealGit(t *testing.T) {
	w := newWorld(t, `echo old > old; git add -A; git commit -qm history; rm old
		mkdir lib; seq 5000 > lib/a; seq 5001 > lib/b; chmod +x lib/b; ln -s lib/a link`)
	base := w.sh("git rev-parse HEAD")
	w.sh(`git commit -q --allow-empty -m later; git push -q "$ORIGIN" main`)
	w.fault("POST", "git-upload-pack", 1, func(out http.ResponseWriter, r *http.Request, next http.Handler) {
		whole := httptest.NewRecorder()
		next.ServeHTTP(whole, r)
		_, _ = out.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
	})
	dir, run := filepath.Join(t.TempDir(), "work"), w.job("contents=read")
	if err := Fetch(t.Context(), run, base, dir, ""); err != nil {
		t.Fatal(err)
	}
	sh := func(script string) string { return strings.TrimSpace(w.command(dir, "sh", "-ec", script)) }
	equal(t, sh("ls -A . .git | xargs"), ".: .git .git: HEAD config objects refs shallow")
	equal(t, sh("ls .git/objects/pack | sed 's/.*[.]//' | xargs"), "idx pack")
	equal(t, sh("cat .git/HEAD"), base)
	equal(t, strings.Contains(sh("cat .git/config"), run.Token), false)
	equal(t, sh("git reset -q --hard; git fsck --strict; git status --porcelain; git log --format=%H"), base)
	equal(t, sh("test -x lib/b; test -L link; tail -1 link"), "5000")

	refused(t, Fetch(t.Context(), run, base, dir, ""), "no repository yet")
	equal(t, sh("git rev-parse HEAD"), base)
}

func TestFetchLeavesNothingWhenItFails(t *testing.T) {
	w := newWorld(t, "")
	dir := t.TempDir()
	refused(t, Fetch(t.Context(), w.job("contents=read"), "main", dir, ""), "full hash")
	refused(t, Fetch(t.Context(), w.job("contents=read"), strings.Repeat("a", 40), dir, ""), "has no commit")
	refused(t, Fetch(t.Context(), w.job(), w.sh("git rev-parse HEAD"), dir, ""), "contents: read")
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("left %v, %v", left, err)
	}
}
