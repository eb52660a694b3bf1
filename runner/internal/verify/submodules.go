package verify

import (
	"context"
	"crypto/sha256"
	"io"

	"github.com/surehand-dev/surehand/runner/internal/workspace"
	"github.com/surehand-dev/surehand/runner/result"
)

// SubmoduleEdits stands for what is uncommitted inside a person's submodules, which no git tree of the checkout shows.
type SubmoduleEdits struct {
	Size   int64
	Digest string
}

// EditsIn takes a nil checkout for none.
func EditsIn(ctx context.Context, checkout *workspace.Sandbox) (SubmoduleEdits, error) {
	if checkout == nil {
		return SubmoduleEdits{}, nil
	}
	sum := sha256.New()
	size, err := checkout.SubmoduleEdits(ctx, sum)
	return SubmoduleEdits{size, string(sum.Sum(nil))}, err
}

func copyEdits(ctx context.Context, checkout, box *workspace.Sandbox) error {
	if checkout == nil {
		return nil
	}
	err := box.Apply(ctx, func(out io.Writer) error {
		_, err := checkout.SubmoduleEdits(ctx, out)
		return err
	})
	if err != nil && ctx.Err() == nil {
		return result.Cannot("The edits inside your submodules could not be copied for the check: %v. Commit or stash them, and resume.", err)
	}
	return err
}
