package app

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/google/go-github/v66/github"
)

const (
	// maxFileBytes is the size of the largest task record, and maxReplyBytes has room for it in base64.
	maxFileBytes    = 16 << 20
	maxReplyBytes   = 24 << 20
	maxRefusalBytes = 64 << 10
	// unstatedPause is GitHub's advice for a limit that names no time. No limit of theirs lasts longer than maxPause.
	unstatedPause = time.Minute
	maxPause      = time.Hour + time.Minute
)

type limitError struct{ until time.Time }

func (e *limitError) Error() string {
	return "GitHub's rate limit holds until " + e.until.UTC().Format(time.RFC3339)
}

// LimitEnd reports whether err is a rate limit, and when that ends.
func LimitEnd(err error) (until time.Time, limited bool) {
	if limit, ok := errors.AsType[*limitError](err); ok {
		return limit.until, true
	}
	// go-github says this by itself, after a reply that used the last request.
	if spent, ok := errors.AsType[*github.RateLimitError](err); ok {
		return limitFor(time.Until(spent.Rate.Reset.Time)).until, true
	}
	return time.Time{}, false
}

// guard bounds replies, and turns every form of rate limit into one error. go-github knows no 429, and ghinstallation no limit at all.
type guard struct{ next http.RoundTripper }

func (g guard) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := g.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode < http.StatusBadRequest {
		response.Body = http.MaxBytesReader(nil, response.Body, maxReplyBytes)
		return response, nil
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxRefusalBytes)) // the status says enough without it
	response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	saysLimit := response.Header.Get("X-RateLimit-Remaining") == "0" || bytes.Contains(bytes.ToLower(body), []byte("rate limit"))
	if response.Header.Get("Retry-After") != "" || response.StatusCode == http.StatusTooManyRequests || response.StatusCode == http.StatusForbidden && saysLimit {
		return nil, limitIn(response.Header)
	}
	return response, nil
}

// limitIn measures times against the reply's own date, so that this machine's clock does not matter.
func limitIn(header http.Header) *limitError {
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	if seconds, err := strconv.ParseInt(header.Get("Retry-After"), 10, 32); err == nil {
		return limitFor(time.Duration(seconds) * time.Second)
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return limitFor(date.Sub(now))
	}
	if reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64); err == nil && header.Get("X-RateLimit-Remaining") == "0" {
		return limitFor(time.Unix(reset, 0).Sub(now))
	}
	return limitFor(unstatedPause)
}

func limitFor(pause time.Duration) *limitError {
	return &limitError{time.Now().Add(min(max(pause, time.Second), maxPause))}
}
