package httptool

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/surehand-dev/surehand/runner/internal/mcptool"
	"github.com/surehand-dev/surehand/runner/internal/secrets"
)

const (
	maxShownBytes = 16 << 10
	// maxReadBytes leaves room to find a secret that lies across the end of what is shown.
	maxReadBytes = 256 << 10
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

// read returns the start of a body. The status has told the outcome, so a body that breaks off is only marked.
func (s *Set) read(body io.Reader) string {
	data, err := io.ReadAll(io.LimitReader(body, maxReadBytes))
	text := s.printable(string(data))
	whole := err == nil && len(data) < maxReadBytes
	if whole && len(text) <= maxShownBytes {
		return text
	}
	end := len(text)
	if !whole {
		// What was read may end in the first part of a secret.
		for _, spelling := range s.spellings() {
			end = min(end, max(0, len(text)-len(spelling)))
		}
	}
	return strings.ToValidUTF8(text[:min(end, maxShownBytes)], "") + "\n[the rest of the reply is not shown]"
}

func (s *Set) withoutSecrets(text string) string {
	for _, spelling := range s.spellings() {
		text = strings.ReplaceAll(text, spelling, "[redacted]")
	}
	return text
}

func (s *Set) printable(text string) string {
	return secrets.Redact(strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' || r == '\u200c' || r == '\u200d' || unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, strings.ReplaceAll(s.withoutSecrets(text), "\r\n", "\n")))
}

// spellings lists the secrets as a server may echo them, the longest first because one may hold another.
func (s *Set) spellings() (all []string) {
	for _, secret := range s.Secrets() {
		// A secret such as "Basic abc" may come back without its scheme.
		if _, token, ok := strings.Cut(secret, " "); ok && len(token) >= 8 {
			secret = token
		}
		quoted := toJSON(secret)
		all = append(all, secret, quoted[1:len(quoted)-1], strings.ReplaceAll(secret, "/", `\/`), url.QueryEscape(secret))
	}
	slices.SortFunc(all, func(a, b string) int { return len(b) - len(a) })
	return all
}
