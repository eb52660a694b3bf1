package worker

import (
	"context"

	"github.com/surehand-dev/surehand/runner/internal/workspace/toolchain"
)

const callJoin call[none, []string] = "/join"

// Join is toolchain.Join, for a worker that has no workspace.
func (c *Client) Join(ctx context.Context) (kept []string, err error) {
	kept, err = callJoin.invoke(ctx, c, none{}, callTime, maxToolReply)
	return printablePaths(kept), err
}

func join(ctx context.Context, _ none) ([]string, error) { return toolchain.Join(ctx) }
