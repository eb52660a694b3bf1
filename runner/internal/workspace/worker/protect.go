package worker

import (
	"context"
	"net/http"
	"path/filepath"

	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/internal/workspace/snapshot"
)

const (
	callProtect call[[]snapshot.Globs, [][]string] = "/protect"
	callResolve call[string, string]               = "/resolve"
)

func (s *server) protectRoutes(mux *http.ServeMux) {
	callProtect.handle(mux, func(_ context.Context, protected []snapshot.Globs) ([][]string, error) {
		putBack, err := s.repo.Protection.Keep(protected)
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
func (c *Client) Protect(ctx context.Context, protected []snapshot.Globs) ([][]string, error) {
	putBack, err := callProtect.invoke(ctx, c, protected, callTime, maxListReply)
	if err == nil && len(putBack) != len(protected) {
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
