package artifact

import (
	"context"
	"errors"
	"fmt"
)

// Delete removes this run's artifacts whose names match. It uses none of the repository's REST requests, and passes
// over those that the service does not serve.
func (c *Client) Delete(ctx context.Context, match func(name string) bool) error {
	all, err := c.list(ctx, 0)
	if err != nil {
		return fmt.Errorf("list artifacts: %w", err)
	}
	for _, s := range all {
		if !match(s.Name) {
			continue
		}
		err := c.retry(ctx, func() error {
			return c.call(ctx, "DeleteArtifact", request{jobIDs: s.jobIDs, Name: s.Name}, &struct{}{})
		})
		if err != nil && !errors.Is(err, ErrNotServed) {
			return fmt.Errorf("delete artifact %q: %w", s.Name, err)
		}
	}
	return nil
}
