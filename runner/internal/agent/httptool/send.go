package httptool

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/surehand-dev/surehand/internal/remote"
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
	case got.refused():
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
