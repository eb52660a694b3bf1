package leg

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/surehand-dev/surehand/runner/internal/workspace"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

// submoduleEdits stands for what is uncommitted inside a person's submodules, which no git tree of the checkout shows.
type submoduleEdits struct {
	size   int64
	digest string
}

// editsIn and copyEdits take a nil checkout for none.
func editsIn(ctx context.Context, checkout *workspace.Sandbox) (submoduleEdits, error) {
	if checkout == nil {
		return submoduleEdits{}, nil
	}
	sum := sha256.New()
	size, err := checkout.SubmoduleEdits(ctx, sum)
	return submoduleEdits{size, string(sum.Sum(nil))}, err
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
		return cannot("The edits inside your submodules could not be copied for the check: %v. Commit or stash them, and resume.", err)
	}
	return err
}

const submodulesFile = "submodules.patch"

// submoduleWork carries what an agent in a container did inside submodules from leg to leg, as no save holds that.
type submoduleWork struct {
	agent, home *workspace.Sandbox
	file        string
}

func (l *Leg) submoduleWork() submoduleWork {
	return submoduleWork{l.agent, l.home, filepath.Join(l.StateDir, submodulesFile)}
}

// keep also writes the work to out, and reports whether the person has yet to apply it.
func (w submoduleWork) keep(ctx context.Context, out io.Writer) (unapplied bool, err error) {
	sum, size := sha256.New(), int64(0)
	err = files.WriteFrom(w.file, func(kept io.Writer) (err error) {
		size, err = w.agent.SubmodulePatch(ctx, io.MultiWriter(out, kept, sum))
		return err
	})
	if err != nil {
		return false, err
	}
	if size == 0 {
		return false, os.Remove(w.file)
	}
	theirs, err := editsIn(ctx, w.home)
	return theirs != submoduleEdits{size, string(sum.Sum(nil))}, err
}

// restore returns where it has put work that does not apply, or "".
func (w submoduleWork) restore(ctx context.Context, leg int) (aside string) {
	kept, err := os.Open(w.file)
	if err != nil {
		return "" // there is none
	}
	defer kept.Close()
	err = w.agent.Apply(ctx, func(out io.Writer) error {
		_, err := io.Copy(out, kept)
		return err
	})
	if err == nil || ctx.Err() != nil {
		return ""
	}
	aside = fmt.Sprintf("%s.%d", w.file, leg)
	if os.Rename(w.file, aside) != nil {
		return w.file
	}
	return aside
}
