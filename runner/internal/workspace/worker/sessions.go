package worker

import (
	"context"
	"net/http"
	"os"

	"github.com/surehand-dev/surehand/runner/internal/workspace/session"
)

const (
	callSessionOpen    call[session.Folder, none] = "/session/open"
	callSessionApply   call[session.Delta, none]  = "/session/apply"
	callSessionCapture call[none, session.Delta]  = "/session/capture"
)

func sessionRoutes(mux *http.ServeMux) {
	var folder session.Folder
	callSessionOpen.handle(mux, func(_ context.Context, opened session.Folder) (none, error) {
		folder = opened
		if err := os.RemoveAll(folder.Home); err != nil {
			return none{}, err
		}
		return none{}, os.MkdirAll(folder.Home, 0o700)
	})
	callSessionApply.handle(mux, func(_ context.Context, delta session.Delta) (none, error) { return none{}, folder.Apply(delta) })
	callSessionCapture.handle(mux, func(context.Context, none) (session.Delta, error) { return folder.Capture() })
}

// OpenSession makes the folder anew, and fills it from stored deltas, which are files in order.
func (c *Client) OpenSession(ctx context.Context, folder session.Folder, stored []string) error {
	if _, err := callSessionOpen.invoke(ctx, c, folder, callTime, maxToolReply); err != nil {
		return err
	}
	for _, path := range stored {
		delta, err := session.Read(path)
		if err == nil {
			_, err = callSessionApply.invoke(ctx, c, delta, callTime, maxToolReply)
		}
		if err != nil {
			return err
		}
	}
	_, err := c.CaptureSession(ctx) // so that the next one has only what is new
	return err
}

// CaptureSession returns what has changed in the folder since the last capture.
func (c *Client) CaptureSession(ctx context.Context) (session.Delta, error) {
	return callSessionCapture.invoke(ctx, c, none{}, callTime, 2*session.MaxBytes)
}
