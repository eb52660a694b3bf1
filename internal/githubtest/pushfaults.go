package githubtest

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
)

// FailPushes answers the next pushes to refs that begin with prefix as GitHub does when it has a fault of its own: with
// status 200, and a report that gives this reason. With applied, the ref moves all the same. It counts all such pushes.
func (s *Server) FailPushes(prefix string, times int32, reason string, applied bool) *atomic.Int32 {
	var seen atomic.Int32
	command := regexp.MustCompile(`[0-9a-f]{40} [0-9a-f]{40} (` + regexp.QuoteMeta(prefix) + `[^\x00\s]*)`)
	s.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if !strings.HasSuffix(r.URL.Path, "/git-receive-pack") {
			next.ServeHTTP(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body) // git refuses what is cut short
		r.Body = io.NopCloser(bytes.NewReader(body))
		found := command.FindSubmatch(body)
		if found == nil || seen.Add(1) > times {
			next.ServeHTTP(w, r)
			return
		}
		if applied {
			next.ServeHTTP(httptest.NewRecorder(), r)
		}
		packet := func(text string) string { return fmt.Sprintf("%04x%s", len(text)+4, text) }
		w.Header().Set("Content-Type", "application/x-git-receive-pack-result")
		fmt.Fprint(w, packet("\x01"+packet("unpack ok\n")+packet(fmt.Sprintf("ng %s %s\n", found[1], reason))+"0000"), "0000")
	})
	return &seen
}
