package worker

import (
	"context"
	"io"
	"net/http"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/internal/workspace/snapshot"
)

const (
	callShed      call[none, none] = "/shed"
	callDelivered call[none, bool] = "/delivered"

	pathPresent        = "/present"
	pathFound          = "/found"
	pathSubmodulePatch = "/submodule-patch"
	pathSubmoduleEdits = "/submodule-edits"
	pathApply          = "/apply"

	maxDiffering = 3
)

// Present is how a person's checkout stands to a change.
type Present struct {
	// Differ names the first few paths that are not as in the change. If there are any, Set gives the files as they
	// are, unless that is past the limits.
	Differ []string       `json:"differ"`
	HasSet bool           `json:"has_set"`
	Set    *changeset.Set `json:"-"`
}

func (s *server) deliveryRoutes(mux *http.ServeMux) {
	var found *snapshot.Changes
	callShed.handle(mux, func(context.Context, none) (none, error) { return none{}, s.repo.Shed() })
	callDelivered.handle(mux, func(context.Context, none) (_ bool, err error) {
		found, err = s.repo.Delivery.Delivered()
		return err == nil && found.Set != nil, err
	})
	mux.HandleFunc(pathPresent, func(w http.ResponseWriter, r *http.Request) {
		var differ []string
		set, err := changeset.Decode(r.Body)
		if err == nil {
			differ, found, err = s.repo.Delivery.Present(set)
		}
		respond(w, Present{Differ: differ[:min(len(differ), maxDiffering)], HasSet: found != nil && found.Set != nil}, err)
	})
	handleDownload(mux, pathFound, func(w io.Writer) error { return found.Set.Encode(w) })
	handleDownload(mux, pathSubmodulePatch, func(w io.Writer) error { return s.repo.Submodules.Patch(w) })
	handleDownload(mux, pathSubmoduleEdits, func(w io.Writer) error { return s.repo.Submodules.Edits(w) })
	mux.HandleFunc(pathApply, func(w http.ResponseWriter, r *http.Request) { respond(w, none{}, s.repo.Submodules.Apply(r.Body)) })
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
