package worker

import (
	"context"
	"net/http"
	"path/filepath"

	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/internal/workspace/snapshot"
)

const (
	callHold    call[[]snapshot.Globs, [][]string] = "/hold"
	callResolve call[string, string]               = "/resolve"
)

func (s *server) holdRoutes(mux *http.ServeMux) {
	callHold.handle(mux, func(_ context.Context, holds []snapshot.Globs) ([][]string, error) {
		putBack, err := s.repo.Protection.Keep(holds)
		for i := range putBack {
			putBack[i] = printablePaths(putBack[i])
		}
		return putBack, err
	})
	callResolve.handle(mux, func(_ context.Context, path string) (string, error) {
		return filepath.Rel(files.Resolve(s.repo.Dir), files.Resolve(files.Within(s.repo.Dir, path)))
	})
}

// Protect puts back what has changed under each list of globs, and names at most snapshot.MaxLost paths for each.
func (c *Client) Protect(ctx context.Context, holds []snapshot.Globs) ([][]string, error) {
	putBack, err := callHold.invoke(ctx, c, holds, callTime, maxListReply)
	if err == nil && len(putBack) != len(holds) {
		return nil, errNonsense
	}
	for i := range putBack {
		putBack[i] = printablePaths(putBack[i])
	}
	return putBack, err
}

// Resolve follows the links in path, and returns it from the workspace's root.
func (c *Client) Resolve(ctx context.Context, path string) (string, error) {
	return callResolve.invoke(ctx, c, path, callTime, maxToolReply)
}
