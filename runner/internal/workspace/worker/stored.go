package worker

import (
	"context"
	"net/http"

	"github.com/surehand-dev/surehand/runner/changeset"
)

const (
	callStored call[storedArgs, []rawEntry] = "/stored"
	callLines  call[string, int]            = "/lines"
)

type storedArgs struct {
	Paths     []string `json:"paths"`
	Committed bool     `json:"committed"`
}

func (s *server) storedRoutes(mux *http.ServeMux) {
	callStored.handle(mux, func(_ context.Context, args storedArgs) ([]rawEntry, error) {
		entries, err := s.repo.Stored(args.Paths, args.Committed)
		return toRaw(entries), err
	})
	callLines.handle(mux, func(_ context.Context, path string) (int, error) { return s.repo.Lines(path), nil })
}

// Stored reads the files under paths as they were when the task began: with uncommitted work, unless committed is set.
func (c *Client) Stored(ctx context.Context, committed bool, paths ...string) ([]changeset.Entry, error) {
	raw, err := callStored.invoke(ctx, c, storedArgs{paths, committed}, callTime, maxListReply)
	return fromRaw(raw), err
}

// Lines counts the lines of a file in the base. It is -1 if there is no such file.
func (c *Client) Lines(ctx context.Context, path string) (int, error) {
	return callLines.invoke(ctx, c, path, callTime, maxToolReply)
}
