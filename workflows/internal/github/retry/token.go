package retry

import (
	"errors"
	"net/http"
	"sync/atomic"
)

// newTokenPauses double from firstPause, and together outlast the 5 seconds in which GitHub may not know a new token.
const newTokenPauses = 5

// TokenWait is a transport that can wait for a new App token to reach all of GitHub's servers. Until it has, they
// answer 401, 403 or 404, and do nothing, so any request may be sent again.
type TokenWait struct {
	Next http.RoundTripper
	// left counts down over all requests, so that a token which is really bad costs one wait.
	left atomic.Int32
}

// Expect says that the token may have been made a moment ago.
func (w *TokenWait) Expect() { w.left.Store(newTokenPauses) }

// RoundTrip implements http.RoundTripper.
func (w *TokenWait) RoundTrip(request *http.Request) (*http.Response, error) {
	for {
		response, err := w.Next.RoundTrip(request)
		if err != nil || !deniesToken(response) || request.Body != nil && request.GetBody == nil {
			return response, err
		}
		left := w.left.Add(-1)
		if left < 0 {
			return response, nil
		}
		response.Body.Close()
		if err := Sleep(request.Context(), firstPause<<(newTokenPauses-1-left)); err != nil {
			return nil, err
		}
		request = request.Clone(request.Context())
		if request.GetBody != nil {
			request.Body, err = request.GetBody()
			if err != nil {
				return nil, err
			}
		}
	}
}

func deniesToken(response *http.Response) bool {
	status := response.StatusCode
	limited := errors.As(Classify(nil, response), new(*temporary))
	return !limited && (status == http.StatusUnauthorized || status == http.StatusForbidden || status == http.StatusNotFound)
}
