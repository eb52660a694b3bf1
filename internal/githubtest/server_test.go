package githubtest_test

import (
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/surehand-dev/surehand/internal/githubtest"
)

const oddBranch = "fix(ui)/#12-修正+a@b"

var writer = map[string]string{"contents": "write", "pull-requests": "write", "issues": "write", "actions": "write"}

func newServer(t *testing.T) *githubtest.Server {
	t.Helper()
	t.Parallel()
	s, err := githubtest.NewServer(t.TempDir())
	check(t, err)
	t.Cleanup(s.Close)
	commit(t, s, "main", map[string]string{"README.md": "Hello\n"})
	return s
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func commit(t *testing.T, s *githubtest.Server, branch string, files map[string]string) string {
	t.Helper()
	sha, err := s.Commit(branch, files)
	check(t, err)
	return sha
}

func countHeader(s *githubtest.Server, name, value string) *atomic.Int32 {
	var seen atomic.Int32
	s.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Header.Get(name) == value {
			seen.Add(1)
		}
		next.ServeHTTP(w, r)
	})
	return &seen
}
