package httptool

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"time"

	"github.com/surehand-dev/surehand/runner/internal/agent/mcptool"
)

// newTransport never sends a request twice by itself. net/http does that on a connection that was used before,
// and on HTTP/2 streams, so both are off.
func newTransport() *http.Transport {
	t := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, Protocols: new(http.Protocols), MaxResponseHeaderBytes: 1 << 20}
	t.Protocols.SetHTTP1(true)
	return t
}

// reply is what one exchange gave. Its texts are printable and hold no secret.
type reply struct {
	// status is 0 when no answer came.
	status        int
	neverLeft     bool
	summary, body string
}

func (r reply) succeeded() bool { return r.status/100 == 2 }

func (r reply) refused() bool { return mcptool.Refusal(r.status) }

func (r reply) text() string { return strings.TrimSpace(r.summary + "\n" + r.body) }

// exchange goes straight to the transport, which follows no redirect.
func (r *Request) exchange(ctx context.Context, method, address, body, effectID string) reply {
	timeout := time.Duration(r.tool.Seconds * float64(time.Second))
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("timed out after %s", timeout))
	defer cancel()
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := http.NewRequestWithContext(ctx, method, fill(address, "effect_id", effectID), strings.NewReader(body))
	if err != nil {
		return reply{neverLeft: true, summary: "no valid address"}
	}
	r.tool.setHeaders(request.Header, body != "", effectID)
	response, err := r.set.transport.RoundTrip(request)
	if err != nil {
		return reply{neverLeft: !connected.Load(), summary: fmt.Sprintf("no answer (%.300s)", r.set.printable(err.Error()))}
	}
	defer response.Body.Close()
	got := reply{status: response.StatusCode, body: r.set.read(response.Body)}
	got.summary = strings.TrimSpace(fmt.Sprintf("HTTP %d %s", got.status, http.StatusText(got.status)))
	if got.status/100 == 3 {
		got.summary += " (redirects are not followed: the tool's url must be the final address)"
	}
	return got
}

func (t tool) setHeaders(header http.Header, hasBody bool, effectID string) {
	if hasBody {
		header.Set("Content-Type", "application/json")
	}
	header.Set("Idempotency-Key", effectID)
	t.identify(header)
}

func (t tool) identify(header http.Header) {
	header.Set("User-Agent", "surehand")
	for name, value := range t.Headers {
		header.Set(name, value)
	}
	if t.SecretHeader != "" {
		header.Set(t.SecretHeader, t.secret)
	} else if t.secret != "" {
		header.Set("Authorization", "Bearer "+t.secret)
	}
}
