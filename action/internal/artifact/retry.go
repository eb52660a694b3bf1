package artifact

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"
)

const (
	maxTries = 5
	maxWait  = time.Minute
)

// fault is a request that failed.
type fault struct {
	step       string
	status     int // 0 when no whole reply came
	detail     string
	retryAfter time.Duration
}

func (f *fault) Error() string {
	if f.status == 0 {
		return f.step + ": " + f.detail
	}
	return fmt.Sprintf("%s: %d %s", f.step, f.status, f.detail)
}

func (f *fault) passing() bool {
	return f.status == 0 || f.status >= 500 || f.status == http.StatusTooManyRequests || f.status == http.StatusRequestTimeout
}

// send returns a successful reply or a fault. It goes around http.Client,
// which would follow redirects and would put signed addresses into errors.
func send(step string, req *http.Request) (*http.Response, error) {
	req.Header.Set("User-Agent", "surehand")
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return nil, &fault{step: step, detail: err.Error()}
	}
	if resp.StatusCode/100 == 2 {
		return resp, nil
	}
	defer resp.Body.Close()
	// Only the service's own message and storage's error code are kept: other bodies can quote the address.
	var twirp struct{ Msg string }
	_ = json.NewDecoder(io.LimitReader(resp.Body, 4096)).Decode(&twirp)
	seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After"))
	return nil, &fault{
		step:       step,
		status:     resp.StatusCode,
		detail:     cmp.Or(twirp.Msg, resp.Header.Get("X-Ms-Error-Code"), http.StatusText(resp.StatusCode)),
		retryAfter: time.Duration(seconds) * time.Second,
	}
}

// retry calls try until it ends in something other than a passing fault.
func (c *Client) retry(ctx context.Context, try func() error) error {
	wait := c.firstWait
	for tries := 1; ; tries++ {
		err := try()
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		f, ok := errors.AsType[*fault](err)
		if !ok || !f.passing() {
			return err
		}
		if tries == maxTries {
			return fmt.Errorf("%w (tried %d times)", err, tries)
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w, after %v", ctx.Err(), err)
		case <-time.After(min(max(wait, f.retryAfter), maxWait)):
		}
		wait *= 3
	}
}
