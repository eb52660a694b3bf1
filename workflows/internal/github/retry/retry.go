// Package retry decides when a request to GitHub, by REST or by git, is tried again, and waits until then.
package retry

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/surehand-dev/surehand/internal/remote"
)

const (
	attempts   = 7
	firstPause = 250 * time.Millisecond
	// maxWaiting bounds all pauses of one operation, so that a job reports a rate limit before it times out.
	maxWaiting = 5 * time.Minute
	// limitPause is what GitHub asks for when a rate limit names no time.
	limitPause = time.Minute
)

// Sleep waits between attempts. Tests replace it.
var Sleep = remote.Sleep

type temporary struct {
	error
	limited bool
	// after is the pause that GitHub named, or zero.
	after time.Duration
}

func (t *temporary) Unwrap() error { return t.error }

// Later marks err as a failure that may pass.
func Later(err error) error { return &temporary{error: err} }

// Limited marks err as a rate limit. A pause of zero means that GitHub named none.
func Limited(err error, pause time.Duration) error {
	return &temporary{error: err, limited: true, after: pause}
}

// Until is the pause until a rate limit resets, with a second to spare for the clocks' difference.
func Until(reset time.Time) time.Duration { return max(time.Until(reset), 0) + time.Second }

// Classify marks err, the failure that response caused, if another try may succeed.
func Classify(err error, response *http.Response) error {
	status, header := response.StatusCode, response.Header
	if status >= 500 || status == http.StatusRequestTimeout {
		return Later(err)
	}
	if status != http.StatusForbidden && status != http.StatusTooManyRequests {
		return err
	}
	if seconds, bad := strconv.ParseUint(header.Get("Retry-After"), 10, 31); bad == nil {
		return Limited(err, max(time.Duration(seconds)*time.Second, firstPause))
	}
	reset, bad := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64)
	if bad == nil && header.Get("X-RateLimit-Remaining") == "0" {
		return Limited(err, Until(time.Unix(reset, 0)))
	}
	if status == http.StatusTooManyRequests {
		return Limited(err, 0)
	}
	return err
}

// Do calls try until it succeeds or returns an error that is not marked as passing.
// A request whose reply was lost may have taken effect, so a try that writes must first look for its own write.
func Do(ctx context.Context, try func() error) error {
	var waited time.Duration
	for attempt := 0; ; attempt++ {
		err := try()
		var failure *temporary
		if !errors.As(err, &failure) || ctx.Err() != nil {
			return err
		}
		pause := failure.pause(attempt)
		if attempt+1 == attempts || pause > maxWaiting-waited {
			return failure.final(pause)
		}
		waited += pause
		if err := Sleep(ctx, pause); err != nil {
			return err
		}
	}
}

func (t *temporary) pause(attempt int) time.Duration {
	switch {
	case t.after > 0:
		return t.after
	case t.limited:
		return limitPause << attempt
	default:
		return firstPause << attempt
	}
}

func (t *temporary) final(pause time.Duration) error {
	if t.limited {
		return fmt.Errorf("GitHub's rate limit is used up; re-run the job in %s: %w", pause.Round(time.Second), t.error)
	}
	return fmt.Errorf("GitHub kept failing; re-run the job later: %w", t.error)
}

// Get is Do for a try that returns something.
func Get[T any](ctx context.Context, try func() (T, error)) (found T, err error) {
	err = Do(ctx, func() (err error) {
		found, err = try()
		return err
	})
	return found, err
}
