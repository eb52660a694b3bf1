package github

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	gh "github.com/google/go-github/v66/github"

	"github.com/surehand-dev/surehand/workflows/internal/github/retry"
)

const downloadTime = 5 * time.Minute

// openStored follows GitHub's redirect to the storage that holds an artifact or a log.
func openStored(ctx context.Context, address *url.URL, reply *gh.Response, err error) (io.ReadCloser, error) {
	switch {
	case err == nil:
	case reply == nil:
		return nil, retry.Later(err)
	case reply.StatusCode == http.StatusGone:
		return nil, ErrExpired
	default:
		return nil, retry.Classify(err, reply.Response)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, errors.New("GitHub gave no usable storage address")
	}
	// The bare transport sends no token, and keeps the signed address out of its errors.
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, retry.Later(err)
	}
	if response.StatusCode != http.StatusOK {
		response.Body.Close()
		// The next try gets a new address.
		return nil, retry.Later(storageError(response.StatusCode))
	}
	return response.Body, nil
}

// storageError is the status with which the storage refused.
type storageError int

func (e storageError) Error() string {
	return fmt.Sprintf("GitHub's storage answered %d %s", int(e), http.StatusText(int(e)))
}

// passing tells a broken connection, which is worth another try, from a writer's error.
type passing struct{ io.Reader }

func (p passing) Read(buffer []byte) (int, error) {
	n, err := p.Reader.Read(buffer)
	if err != nil && err != io.EOF {
		err = retry.Later(err)
	}
	return n, err
}
