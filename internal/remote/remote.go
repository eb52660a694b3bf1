// Package remote bounds a server's replies, and pauses between tries.
package remote

import (
	"context"
	"net/http"
	"time"
)

// Bounded is the default transport, but ends each reply at this many bytes.
type Bounded int64

// RoundTrip gives a reply whose body fails with an http.MaxBytesError past the limit.
func (limit Bounded) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, int64(limit))
	}
	return response, err
}

// Sleep ends early, with the context's error, if the context does.
func Sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(pause):
	}
	return ctx.Err()
}
