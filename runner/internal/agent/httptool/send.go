package httptool

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/surehand-dev/surehand/internal/remote"
	"github.com/surehand-dev/surehand/runner/internal/agent/mcptool"
)

// tries bounds the rounds of probing or resending.
const tries = 4

// Outcome is what became of a request.
type Outcome struct {
	// Text is for the model, or for the person when Unknown.
	Text string
	// Failed means that the request had no effect. Unknown means that it may have had one.
	Failed, Unknown bool
}

// Send makes the request for the first time. If ctx ends on the way the outcome is Unknown, which a later Recover may settle.
func (r *Request) Send(ctx context.Context, effectID string) Outcome {
	if r.served != nil {
		return r.callServer(ctx, effectID)
	}
	got := r.send(ctx, effectID)
	switch {
	case got.neverLeft:
		return Outcome{Text: "The request was not sent: " + got.summary + ".", Failed: true}
	case got.succeeded():
		return Outcome{Text: got.text()}
	case mcptool.Refusal(got.status):
		return Outcome{Text: got.text(), Failed: true}
	}
	return r.settle(ctx, effectID, "the request got "+got.summary, r.set.pause)
}

// Recover settles a Recoverable request that may have been sent before a crash.
func (r *Request) Recover(ctx context.Context, effectID string) Outcome {
	return r.settle(ctx, effectID, "the request was under way when Surehand stopped", 0)
}

func (r *Request) settle(ctx context.Context, effectID, cause string, pause time.Duration) Outcome {
	doubt := "the tool has no probe, and the config does not say that its server honours Idempotency-Key"
	if r.probe != "" || r.tool.HonoursKey {
		doubt = "Surehand was stopped before it could find out"
		for try := 0; try < tries && remote.Sleep(ctx, pause) == nil; try++ {
			outcome := r.tryAgain(ctx, effectID)
			if !outcome.Unknown {
				return outcome
			}
			doubt, pause = outcome.Text, max(2*pause, r.set.pause)
		}
	}
	return Outcome{Text: cause + ", and " + doubt + "; its Idempotency-Key is " + effectID, Unknown: true}
}

// tryAgain sends only when that cannot make a second effect: the probe says no, or the server honours the key.
func (r *Request) tryAgain(ctx context.Context, effectID string) Outcome {
	probed := r.probe != ""
	if probed {
		got := r.exchange(ctx, http.MethodGet, r.probe, "", effectID)
		if got.succeeded() {
			return Outcome{Text: "The request took effect, but its own reply was lost. The server's record of it: " + got.text()}
		}
		if got.status != http.StatusNotFound {
			return Outcome{Text: "the probe got " + got.summary, Unknown: true}
		}
	}
	got := r.send(ctx, effectID)
	switch {
	case got.succeeded():
		return Outcome{Text: got.text()}
	// A refusal of the content would have met the first request too. Any other, such as 401, 409 or 429,
	// says nothing of that one. After a probe's no, a missing target is final as well.
	case slices.Contains([]int{400, 402, 413, 415, 422}, got.status), probed && got.status == http.StatusNotFound:
		return Outcome{Text: got.text(), Failed: true}
	}
	return Outcome{Text: "a resend got " + got.summary, Unknown: true}
}

func (r *Request) send(ctx context.Context, effectID string) reply {
	return r.exchange(ctx, r.tool.Method, r.address, r.body, effectID)
}

// reply is what one exchange gave. Its texts are printable and hold no secret.
type reply struct {
	// status is 0 when no answer came.
	status        int
	neverLeft     bool
	summary, body string
}

func (r reply) succeeded() bool { return r.status/100 == 2 }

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
	if body != "" {
		request.Header.Set("Content-Type", "application/json")
	}
	request.Header.Set("Idempotency-Key", effectID)
	r.tool.identify(request.Header)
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
