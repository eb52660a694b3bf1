package worker

import (
	"context"
	"io"
	"net/http"

	"github.com/surehand-dev/surehand/runner/changeset"
)

const maxDiffering = 3

// Present is how a person's checkout stands to a change.
type Present struct {
	// Differ names the first few paths that are not as in the change. If there are any, Set gives the files as they
	// are, unless that is past the limits.
	Differ []string       `json:"differ"`
	HasSet bool           `json:"has_set"`
	Set    *changeset.Set `json:"-"`
}

// Shed drops the worker's copies of a person's files.
func (c *Client) Shed(ctx context.Context) error {
	_, err := callShed.invoke(ctx, c, none{}, callTime, maxToolReply)
	return err
}

// Delivered is the task's work as it now stands in a person's checkout. It is nil if that is past the limits.
func (c *Client) Delivered(ctx context.Context) (*changeset.Set, error) {
	hasSet, err := callDelivered.invoke(ctx, c, none{}, callTime, maxToolReply)
	if err != nil || !hasSet {
		return nil, err
	}
	return c.setAt(ctx, pathFound)
}

// Present compares the workspace with the base plus change.
func (c *Client) Present(ctx context.Context, change *changeset.Set) (Present, error) {
	present, err := upload[Present](ctx, c, pathPresent, change.Encode)
	if err == nil && present.HasSet {
		present.Set, err = c.setAt(ctx, pathFound)
	}
	return present, err
}

func (c *Client) setAt(ctx context.Context, path string) (set *changeset.Set, err error) {
	err = c.exchange(ctx, path, nil, callTime, func(body io.ReadCloser) (err error) {
		set, err = changeset.Decode(body)
		return err
	})
	return set, err
}

// SubmodulePatch writes the work done inside submodules as a patch, and returns its size.
func (c *Client) SubmodulePatch(ctx context.Context, out io.Writer) (int64, error) {
	return c.patchAt(ctx, pathSubmodulePatch, out)
}

// SubmoduleEdits writes what is uncommitted inside submodules as a patch, and returns its size.
func (c *Client) SubmoduleEdits(ctx context.Context, out io.Writer) (int64, error) {
	return c.patchAt(ctx, pathSubmoduleEdits, out)
}

// Apply applies a patch from either of those.
func (c *Client) Apply(ctx context.Context, patch func(io.Writer) error) error {
	_, err := upload[none](ctx, c, pathApply, patch)
	return err
}

func (c *Client) patchAt(ctx context.Context, path string, out io.Writer) (written int64, err error) {
	err = c.exchange(ctx, path, nil, callTime, func(body io.ReadCloser) (err error) {
		written, err = io.Copy(out, http.MaxBytesReader(nil, body, maxPatchBytes))
		return err
	})
	return written, err
}
