package worker

import (
	"context"
	"errors"
	"io"

	"github.com/surehand-dev/surehand/runner/internal/snapshot"
)

// Save writes how the workspace differs from the previous Save or Restore. If nothing does, it writes nothing.
func (c *Client) Save(ctx context.Context, out io.Writer) (changed bool, err error) {
	return false, errors.ErrUnsupported
}

// Restore brings a fresh workspace, after Begin, to the state of the last of saves, which are files in order.
func (c *Client) Restore(ctx context.Context, saves []string) (snapshot.Restored, error) {
	return snapshot.Restored{}, errors.ErrUnsupported
}
