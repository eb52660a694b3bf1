package httptool

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/model"
)

const secret = "open/sesame+1"

func setOf(t *testing.T, tool config.Tool) *Set {
	t.Helper()
	tool.Name, tool.Description, tool.Secret = "act", "Acts.", "SUREHAND_SECRET_A"
	if err := (config.Config{Tools: []config.Tool{tool}}).Check(); err != nil {
		t.Fatal(err)
	}
	set, err := Declared(config.Config{Tools: []config.Tool{tool}}, func(string) string { return secret + "\r\n" })
	if err != nil {
		t.Fatal(err)
	}
	set.pause = time.Millisecond
	return set
}

func requestOf(t *testing.T, tool config.Tool, arguments string) *Request {
	t.Helper()
	request, err := setOf(t, tool).Parse(model.Call{Name: "act", Arguments: arguments})
	if err != nil {
		t.Fatal(err)
	}
	return request
}

func serve(t *testing.T, handle http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server
}

// receiver counts effects. Each step of its script answers one request, and the last is repeated: a status or
// "drop", with a + in front if the request takes effect first.
type receiver struct {
	sync.Mutex
	script            []string
	honoursKey        bool
	probeStatus       int
	requests, effects int
}

func (s *receiver) handle(w http.ResponseWriter, r *http.Request) {
	s.Lock()
	defer s.Unlock()
	if r.Header.Get("Idempotency-Key") != "t-1" || r.Header.Get("Authorization") != "Bearer "+secret {
		w.WriteHeader(http.StatusTeapot)
		return
	}
	if r.URL.Path == "/probe/t-1" {
		if s.probeStatus != 0 {
			w.WriteHeader(s.probeStatus)
		} else if s.effects == 0 {
			w.WriteHeader(http.StatusNotFound)
		}
		return
	}
	step, acts := strings.CutPrefix(s.script[min(s.requests, len(s.script)-1)], "+")
	if s.requests++; acts && (s.effects == 0 || !s.honoursKey) {
		s.effects++
	}
	status, err := strconv.Atoi(step)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Location", "/elsewhere")
	w.WriteHeader(status)
}

func (o Outcome) word() string {
	return map[Outcome]string{{}: "landed", {Failed: true}: "failed", {Unknown: true}: "unknown"}[Outcome{Failed: o.Failed, Unknown: o.Unknown}]
}

func TestNoRequestTakesEffectTwice(t *testing.T) {
	for _, c := range []struct {
		traits, script, want string
		requests, effects    int
	}{
		{"", "+201", "landed", 1, 1},
		{"key", "409", "failed", 1, 0},
		{"key", "307", "failed", 1, 0},
		{"", "+303", "unknown", 1, 1},
		{"", "+drop", "unknown", 1, 1},
		{"", "+500", "unknown", 1, 1},
		{"key", "+drop +200", "landed", 2, 1},
		{"key", "+drop 409 429 +200", "landed", 4, 1},
		{"key", "+drop 409", "unknown", 5, 1},
		{"key", "+drop 401", "unknown", 5, 1},
		{"key", "+drop 404", "unknown", 5, 1},
		{"key", "drop 400", "failed", 2, 0},
		{"key", "503", "unknown", 5, 0},
		{"probe", "+drop", "landed", 1, 1},
		{"probe", "502 +drop", "landed", 2, 1},
		{"probe", "drop +200", "landed", 2, 1},
		{"probe", "drop 404", "failed", 2, 0},
		{"key probe blind", "+drop", "unknown", 1, 1},
		{"crash", "+200", "unknown", 0, 0},
		{"crash key had", "+200", "landed", 1, 1},
		{"crash probe had", "+200", "landed", 0, 1},
		{"crash probe", "+200", "landed", 1, 1},
		// The probe leaves a connection that net/http would reuse, and then resend on.
		{"crash probe", "+drop", "landed", 1, 1},
		{"down key", "+200", "failed", 0, 0},
		{"down key crash", "+200", "unknown", 0, 0},
		{"down probe crash", "+200", "unknown", 0, 0},
	} {
		t.Run(c.traits+" "+c.script, func(t *testing.T) {
			has := func(trait string) bool { return strings.Contains(c.traits, trait) }
			s := &receiver{script: strings.Fields(c.script), honoursKey: has("key")}
			server := serve(t, s.handle)
			tool := config.Tool{URL: server.URL, HonoursKey: has("key")}
			if has("probe") {
				tool.Probe = server.URL + "/probe/{effect_id}"
			}
			if has("blind") {
				s.probeStatus = http.StatusServiceUnavailable
			}
			if has("had") {
				s.effects = 1
			}
			if has("down") {
				server.Close()
			}
			run := (*Request).Send
			if has("crash") {
				run = (*Request).Recover
			}
			got := run(requestOf(t, tool, ""), t.Context(), "t-1")
			server.Close()
			if got.word() != c.want || s.requests != c.requests || s.effects != c.effects {
				t.Errorf("got %+v after %d requests and %d effects", got, s.requests, s.effects)
			}
		})
	}
}

func TestARequestThatIsGivenUpOnIsUnknown(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	server := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		cancel()
		<-r.Context().Done()
	})
	request := requestOf(t, config.Tool{URL: server.URL}, "{}")
	if got := request.Send(ctx, "t-1"); !got.Unknown {
		t.Errorf("stopped on the way: %+v", got)
	}
	if got := request.Send(ctx, "t-1"); !got.Failed {
		t.Errorf("stopped before it left: %+v", got)
	}
	got := requestOf(t, config.Tool{URL: server.URL, Seconds: 1}, "{}").Send(t.Context(), "t-1")
	if !got.Unknown || !strings.Contains(got.Text, "timed out after 1s") {
		t.Errorf("timed out: %+v", got)
	}
}

func TestAnUntrustedServerGetsNothing(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the request arrived") }))
	defer server.Close()
	if got := requestOf(t, config.Tool{URL: server.URL}, "").Send(t.Context(), "t-1"); !got.Failed || !strings.Contains(got.Text, "certificate") {
		t.Errorf("got %+v", got)
	}
}

func TestRepliesAreBoundedPrintableAndRedacted(t *testing.T) {
	for name, body := range map[string]string{
		"echo":       "\x1b[2J\xff\u202e" + secret + ` open\/sesame+1 open%2Fsesame%2B1`,
		"at the cut": strings.Repeat(".", maxShownBytes-6) + secret + strings.Repeat(".", 1<<20),
		"broken off": "some text, and then " + secret[:8],
	} {
		server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			if name == "broken off" {
				w.Header().Set("Content-Length", "1000")
			}
			fmt.Fprint(w, body)
		})
		got := requestOf(t, config.Tool{URL: server.URL}, "").Send(t.Context(), "t-1")
		if got.word() != "landed" || !strings.HasPrefix(got.Text, "HTTP 200 OK\n") || len(got.Text) > maxShownBytes+100 || strings.Contains(got.Text, "open") ||
			strings.ContainsAny(got.Text, "\x1b\u202e") || strings.Contains(got.Text, "not shown") == (name == "echo") {
			t.Errorf("%s: %.200q", name, got.Text)
		}
	}
}
