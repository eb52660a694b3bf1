package intake

import (
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"hash"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/surehand-dev/surehand/bot/internal/metrics"
	"github.com/surehand-dev/surehand/bot/internal/store"
	"github.com/surehand-dev/surehand/bot/internal/storetest"
)

const (
	secret  = "a secret"
	origin  = `"sender":{"login":"writer"},"repository":{"full_name":"example/app"},"installation":{"id":5}}`
	comment = `{"action":"created","issue":{"number":1},"comment":{"id":7,"body":"/surehand go","user":{"login":"writer"}},` + origin
	deadRun = `{"action":"completed","workflow_run":{"id":9,"run_attempt":2,"conclusion":"failure","path":".github/workflows/surehand.yml"},` + origin
)

func sign(algorithm func() hash.Hash, key, payload string) string {
	mac := hmac.New(algorithm, []byte(key))
	mac.Write([]byte(payload))
	return fmt.Sprintf("%x", mac.Sum(nil))
}

func signed(event, payload string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "/webhook", strings.NewReader(payload))
	r.Header.Set("X-GitHub-Delivery", "id")
	r.Header.Set("X-GitHub-Event", event)
	r.Header.Set("X-Hub-Signature-256", "sha256="+sign(sha256.New, secret, payload))
	return r
}

func with(r *http.Request, header, value string) *http.Request {
	r.Header.Set(header, value)
	return r
}

func chunked(r *http.Request) *http.Request {
	r.ContentLength = -1
	return r
}

func statusOf(h http.Handler, r *http.Request) int {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w.Code
}

func newHandler(key string, s *store.Store) http.Handler {
	return Handler(key, s, slog.New(slog.DiscardHandler), metrics.New())
}

func TestAnswers(t *testing.T) {
	const header = "X-Hub-Signature-256"
	edited := func(event, payload, old, replacement string) *http.Request {
		return signed(event, strings.Replace(payload, old, replacement, 1))
	}
	padded := func(event string, size int) *http.Request {
		return signed(event, comment+strings.Repeat(" ", size-len(comment)))
	}
	storetest.Each(t, func(t *testing.T, url string) {
		s := storetest.Open(t, url)
		h := newHandler(secret, s)
		for name, c := range map[string]struct {
			request *http.Request
			status  int
		}{
			"a comment":           {signed("issue_comment", comment), 202},
			"a BOM":               {signed("issue_comment", "\uFEFF"+comment), 202},
			"NUL in a comment":    {edited("issue_comment", comment, " go", `\u0000`), 202},
			"the largest comment": {chunked(padded("issue_comment", maxKept)), 202},
			"a failed run":        {signed("workflow_run", deadRun), 202},
			"a timed-out run":     {edited("workflow_run", deadRun, "failure", "timed_out"), 202},

			"an edit":          {edited("issue_comment", comment, "created", "edited"), 200},
			"a bot":            {edited("issue_comment", comment, "writer", "writer[bot]"), 200},
			"a cancelled run":  {edited("workflow_run", deadRun, "failure", "cancelled"), 200},
			"another workflow": {edited("workflow_run", deadRun, "surehand.yml", "test.yml"), 200},
			"a large push":     {padded("push", 2*maxKept), 200},
			"an unknown event": {signed("novelty", "{}"), 200},

			"no signature":      {with(signed("issue_comment", comment), header, ""), 401},
			"an unsigned ping":  {with(signed("ping", "{}"), header, ""), 401},
			"another secret":    {with(signed("issue_comment", comment), header, "sha256="+sign(sha256.New, "", comment)), 401},
			"another body":      {with(signed("issue_comment", comment+" "), header, "sha256="+sign(sha256.New, secret, comment)), 401},
			"a short signature": {with(signed("issue_comment", comment), header, "sha256="+sign(sha256.New, secret, comment)[:32]), 401},
			"SHA-1":             {with(signed("issue_comment", comment), header, "sha1="+sign(sha1.New, secret, comment)), 401},
			"only SHA-1":        {with(with(signed("issue_comment", comment), header, ""), "X-Hub-Signature", "sha1="+sign(sha1.New, secret, comment)), 401},

			"no JSON":         {signed("issue_comment", "payload=1"), 400},
			"no run":          {edited("workflow_run", deadRun, `"id":9`, `"id":0`), 400},
			"no event":        {signed("", comment), 400},
			"no id":           {with(signed("issue_comment", comment), "X-GitHub-Delivery", ""), 400},
			"no installation": {edited("issue_comment", comment, "installation", "other"), 400},
			"a path as name":  {edited("issue_comment", comment, "example/app", "example/.."), 400},

			"too large":         {padded("issue_comment", maxKept+1), 413},
			"too large, unsaid": {chunked(padded("issue_comment", maxKept+1)), 413},
			"too large a push":  {chunked(padded("push", maxBody+1)), 413},
		} {
			if got := statusOf(h, c.request); got != c.status {
				t.Errorf("%s: got %d, want %d", name, got, c.status)
			}
			if has, err := s.Has(t.Context(), "id"); err != nil || has != (c.status == 202) {
				t.Errorf("%s: stored is %v, %v", name, has, err)
			}
			if err := s.Prune(t.Context(), time.Now().Add(time.Hour)); err != nil {
				t.Fatal(err)
			}
		}
		if got := statusOf(newHandler("", s), with(signed("issue_comment", comment), header, "sha256="+sign(sha256.New, "", comment))); got != 401 {
			t.Errorf("with an empty secret: got %d", got)
		}
		s.Close()
		if got := statusOf(h, signed("issue_comment", comment)); got != 503 {
			t.Errorf("without a database: got %d", got)
		}
	})
}

func TestLargeBodiesShareABudgetAndLeaveRoomForUsualOnes(t *testing.T) {
	h := newHandler(secret, storetest.Open(t, storetest.SQLite(t)))
	large := comment + strings.Repeat(" ", maxKept-len(comment))
	var unfinished []*io.PipeWriter
	var serving sync.WaitGroup
	for range maxMemory / 2 / maxKept {
		request := signed("issue_comment", large)
		reader, writer := io.Pipe()
		request.Body, unfinished = reader, append(unfinished, writer)
		serving.Go(func() {
			statusOf(h, request)
			reader.Close()
		})
		if _, err := io.WriteString(writer, large[:maxKept-2*chunk]); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(payload string, status int) {
		t.Helper()
		if got := statusOf(h, signed("issue_comment", payload)); got != status {
			t.Errorf("%d bytes: got %d, want %d", len(payload), got, status)
		}
	}
	expect(large, 503)
	expect(comment, 202)
	for _, writer := range unfinished {
		writer.CloseWithError(io.ErrUnexpectedEOF)
	}
	serving.Wait()
	expect(large, 202)
	if used := h.(*handler).memory.used; used != 0 {
		t.Errorf("%d bytes are still counted", used)
	}
}
