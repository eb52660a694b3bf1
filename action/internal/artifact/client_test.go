package artifact

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/surehand-dev/surehand/internal/githubtest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), "sig=") {
		t.Errorf("error = %v, want one with %q and no signed address", err, text)
	}
}

func connect(t *testing.T, run githubtest.Run) *Client {
	t.Helper()
	c, err := New(run.ResultsURL, run.RuntimeToken)
	check(t, err)
	c.firstWait = time.Millisecond
	return c
}

func start(t *testing.T) (*githubtest.Server, int64, *Client) {
	t.Helper()
	s, err := githubtest.NewServer(t.TempDir())
	check(t, err)
	t.Cleanup(s.Close)
	run := s.StartRun()
	return s, run.ID, connect(t, run)
}

func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return string(data)
}

func put(t *testing.T, c *Client, name, data string) error {
	return c.Upload(t.Context(), Retention, name, strings.NewReader(data), int64(len(data)))
}

func only(t *testing.T, c *Client, name string) Artifact {
	t.Helper()
	list, err := c.List(t.Context())
	check(t, err)
	if len(list) != 1 || list[0].Name != name {
		t.Fatalf("List = %v, want only %q", list, name)
	}
	return list[0]
}

func wantStored(t *testing.T, c *Client, name, data string) {
	t.Helper()
	var got bytes.Buffer
	check(t, c.Download(t.Context(), only(t, c, name), &got, int64(len(data))))
	if got.String() != data {
		t.Errorf("downloaded %d bytes that differ from the %d uploaded", got.Len(), len(data))
	}
}

type middleware = func(http.ResponseWriter, *http.Request, http.Handler)

// failAt lets fail answer the first few requests whose method and address contain step.
func failAt(step string, times int32, fail middleware) (middleware, *atomic.Int32) {
	var seen atomic.Int32
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.Contains(r.Method+" "+r.URL.String(), step) && seen.Add(1) <= times {
			fail(w, r, next)
			return
		}
		next.ServeHTTP(w, r)
	}, &seen
}

func inject(s *githubtest.Server, step string, times int32, fail middleware) *atomic.Int32 {
	intercept, seen := failAt(step, times, fail)
	s.Intercept(intercept)
	return seen
}

func record(r *http.Request, next http.Handler) []byte {
	recorder := httptest.NewRecorder()
	next.ServeHTTP(recorder, r)
	return recorder.Body.Bytes()
}

var faults = map[string]middleware{
	"busy": func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(http.StatusTooManyRequests)
	},
	"done but 502": func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		record(r, next)
		http.Error(w, "no answer from "+r.URL.String(), http.StatusBadGateway)
	},
	"done but dropped": func(_ http.ResponseWriter, r *http.Request, next http.Handler) {
		record(r, next)
		panic(http.ErrAbortHandler)
	},
	"cut short": func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if body := record(r, next); len(body) > 0 {
			_, _ = w.Write(body[:len(body)/2])
			_ = http.NewResponseController(w).Flush()
		}
		panic(http.ErrAbortHandler)
	},
}

var steps = []string{"CreateArtifact", "comp=block&", "comp=blocklist", "FinalizeArtifact", "ListArtifacts", "GetSignedArtifactURL", "GET /"}

func TestRoundTripOfSeveralBlocks(t *testing.T) {
	_, _, c := start(t)
	data := noise(2*blockBytes + 1)
	check(t, put(t, c, "état 1", data))
	wantStored(t, c, "état 1", data)
	if got := only(t, c, "état 1").Size; got != int64(len(data)) {
		t.Errorf("Size = %d, want %d", got, len(data))
	}
}

func TestPassingFaultsLeaveOneArtifact(t *testing.T) {
	data := noise(100_000)
	for _, step := range steps {
		for name, fail := range faults {
			t.Run(step+" "+name, func(t *testing.T) {
				s, runID, c := start(t)
				seen := inject(s, step, 3, fail)
				check(t, put(t, c, "state", data))
				wantStored(t, c, "state", data)
				if n := len(s.Artifacts(runID)); n != 1 || seen.Load() <= 3 {
					t.Errorf("%d artifacts after %d tries", n, seen.Load())
				}
				wantError(t, put(t, c, "state", "again"), "already has an artifact of that name")
			})
		}
	}
}

func TestLastingFaultsAreErrors(t *testing.T) {
	for _, step := range []string{"CreateArtifact", "comp=block&", "GET /"} {
		for name, fail := range faults {
			t.Run(step+" "+name, func(t *testing.T) {
				s, _, c := start(t)
				inject(s, step, 1000, fail)
				err := put(t, c, "state", "data")
				if err == nil {
					err = c.Download(t.Context(), only(t, c, "state"), io.Discard, 4)
				}
				wantError(t, err, "tried 5 times")
			})
		}
	}
}

func TestRefusalIsNotRetried(t *testing.T) {
	s, runID, c := start(t)
	inject(s, "comp=blocklist", 1, func(http.ResponseWriter, *http.Request, http.Handler) {})
	wantError(t, put(t, c, "never stored", "data"), "FinalizeArtifact: 404")

	seen := inject(s, "CreateArtifact", 0, nil)
	s.FinishRun(runID, "cancelled")
	wantError(t, put(t, c, "state", "data"), "401 invalid token")
	if seen.Load() != 1 {
		t.Errorf("%d tries, want 1", seen.Load())
	}
}

func TestCancelEndsTheWait(t *testing.T) {
	s, _, c := start(t)
	ctx, cancel := context.WithCancel(t.Context())
	seen := inject(s, "ListArtifacts", 1, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Retry-After", "60")
		w.WriteHeader(http.StatusTooManyRequests)
		time.AfterFunc(50*time.Millisecond, cancel)
	})
	if _, err := c.List(ctx); !errors.Is(err, context.Canceled) || seen.Load() != 1 {
		t.Errorf("error = %v after %d tries", err, seen.Load())
	}
}

func TestRerunSeesTheNewestOfAName(t *testing.T) {
	s, runID, first := start(t)
	check(t, put(t, first, "state", "old"))
	second := connect(t, s.Rerun(runID, false))
	wantStored(t, second, "state", "old")
	inject(s, "CreateArtifact", 1, faults["done but 502"])
	check(t, put(t, second, "state", "new"))
	wantStored(t, second, "state", "new")

	list, err := connect(t, s.Rerun(runID, true)).List(t.Context())
	if err != nil || len(list) != 0 {
		t.Errorf("after re-running all jobs: %v, %v", list, err)
	}
}

func TestDownloadRefusals(t *testing.T) {
	s, runID, c := start(t)
	check(t, put(t, c, "state", "data"))
	a := only(t, c, "state")
	wantError(t, c.Download(t.Context(), a, io.Discard, 3), "limit of 3 bytes")

	inject(s, "GET /", 2, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		fmt.Fprint(w, noise(10_000)) // long enough to be sent with no length
	})
	var got bytes.Buffer
	wantError(t, c.Download(t.Context(), a, &got, 100), "limit of 100 bytes")
	if got.Len() > 100 {
		t.Errorf("wrote %d bytes", got.Len())
	}
	wantError(t, c.Download(t.Context(), a, io.Discard, 10_000), "do not match the hash")

	_, closed := io.Pipe()
	closed.Close()
	if err := c.Download(t.Context(), a, closed, 4); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("error = %v, want the writer's", err)
	}
	s.ExpireArtifacts(runID)
	wantError(t, c.Download(t.Context(), a, io.Discard, 4), "expired")
}

func TestBadInput(t *testing.T) {
	s, _, c := start(t)
	for _, name := range []string{"", "a/b", "a\nb", "a~2", strings.Repeat("a", maxNameBytes+1)} {
		wantError(t, put(t, c, name, "data"), "a name has")
	}
	wantError(t, put(t, c, "empty", ""), "the zip has 0 bytes")
	wantError(t, c.Upload(t.Context(), Retention, "short", strings.NewReader("a"), 2), "read the zip")
	for _, test := range []struct{ url, token, want string }{
		{"", c.token, "must be set"},
		{s.URL, "", "must be set"},
		{"example.com", c.token, "not an HTTP address"},
		{s.URL, "token", "no Actions.Results scope"},
		{s.URL, "e30.e30.e30", "no Actions.Results scope"},
	} {
		_, err := New(test.url, test.token)
		wantError(t, err, test.want)
	}
}

func TestLimitOfAJob(t *testing.T) {
	s, runID, c := start(t)
	for i := range 499 {
		s.PutArtifact(runID, fmt.Sprint(i), []byte("data"))
	}
	check(t, put(t, c, "last", "data"))
	wantError(t, put(t, c, "one more", "data"), "500 artifacts")
}

func TestAnOversizedReplyIsNotAskedForAgain(t *testing.T) {
	s, _, c := start(t)
	var asked atomic.Int32
	s.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		asked.Add(1)
		_, _ = io.WriteString(w, `"`+strings.Repeat("x", maxReplyBytes))
	})
	_, err := c.List(t.Context())
	wantError(t, err, "over the limit of 16 MiB")
	if asked.Load() != 1 {
		t.Errorf("asked %d times", asked.Load())
	}
}
