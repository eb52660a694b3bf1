package github

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/surehand-dev/surehand/internal/githubtest"
	"github.com/surehand-dev/surehand/internal/openapitest"
	"github.com/surehand-dev/surehand/workflows/internal/github/retry"
)

func TestMain(m *testing.M) {
	retry.Sleep = func(context.Context, time.Duration) error { return nil }
	os.Exit(m.Run())
}

const (
	issue, pull = 1, 2
	app         = "helper[bot]"
	tenLines    = "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n"
)

var everything = map[string]string{"contents": "write", "issues": "write", "pull-requests": "write", "actions": "write", "checks": "read"}

// world is a repository with an issue, and a pull request that adds a.txt.
type world struct {
	*githubtest.Server
	t      *testing.T
	api    *Client
	head   string
	opened githubtest.Event
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	server := must(githubtest.NewServer(t.TempDir()))
	t.Cleanup(server.Close)
	openapitest.Check(t, server)
	w := &world{Server: server, t: t}
	w.api = w.as(actionsBot, everything)
	must(w.Commit("main", map[string]string{"README.md": "Hello\n"}))
	w.head = must(w.Commit("work", map[string]string{"a.txt": tenLines}))
	w.opened = w.OpenIssue("reporter", "It leaks", "")
	must(w.OpenPull("writer", "work", "main", "Add a.txt", ""))
	return w
}

func (w *world) as(login string, granted map[string]string) *Client {
	return New(must(url.Parse(w.APIURL)), "example", "project", w.TokenFor(login, granted))
}

func (w *world) review(author string, comments ...githubtest.LineComment) []githubtest.Event {
	return must(w.SubmitReview(pull, githubtest.Review{Author: author, Body: "Some notes", Comments: comments}))
}

func on(line int, body string) githubtest.LineComment {
	return githubtest.LineComment{Path: "a.txt", Line: line, Body: body}
}

// loseReplies lets every other write take effect and then drops its connection, starting with the first.
func (w *world) loseReplies() {
	var writes atomic.Int32
	w.Intercept(func(out http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method != http.MethodGet && writes.Add(1)%2 == 1 {
			next.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		next.ServeHTTP(out, r)
	})
}

func (w *world) costs(requests int, do func()) {
	w.t.Helper()
	before := w.Requests()
	do()
	equal(w.t, w.Requests()-before, requests)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func failure[T any](_ T, err error) error { return err }

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func fails(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}
