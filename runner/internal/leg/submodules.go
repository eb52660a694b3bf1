package leg

import (
	"context"
	"crypto/sha256"
	"io"

	"github.com/surehand-dev/surehand/runner/internal/sandbox"
)

// submoduleEdits stands for what is uncommitted inside a person's submodules, which no git tree of the checkout shows.
type submoduleEdits struct {
	size   int64
	digest string
}

// editsIn and copyEdits take a nil checkout for none.
func editsIn(ctx context.Context, checkout *sandbox.Sandbox) (submoduleEdits, error) {
	if checkout == nil {
		return submoduleEdits{}, nil
	}
	sum := sha256.New()
	size, err := checkout.SubmoduleEdits(ctx, sum)
	return submoduleEdits{size, string(sum.Sum(nil))}, err
}

func copyEdits(ctx context.Context, checkout, box *sandbox.Sandbox) error {
	if checkout == nil {
		return nil
	}
	err := box.Apply(ctx, func(out io.Writer) error {
		_, err := checkout.SubmoduleEdits(ctx, out)
		return err
	})
	if err != nil && ctx.Err() == nil {
		return cannot("The edits inside your submodules could not be copied for the check: %v. Commit or stash them, and resume.", err)
	}
	return err
}
