// Package delivery takes a leg's change to where it belongs, and looks after a person's checkout and a task's folder.
package delivery

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/surehand-dev/surehand/runner/internal/gate"
	"github.com/surehand-dev/surehand/runner/internal/leg/state"
	"github.com/surehand-dev/surehand/runner/internal/verify"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

const patchFile = "change.patch"

// Destination is where a change ends up. A leg calls its methods in this order.
type Destination interface {
	// Begin records what the task belongs to.
	Begin()
	// Clear makes sure that nothing of an earlier leg can still act. Tidy follows once the sandbox is ready.
	Clear(context.Context) error
	// CarryOver fills a sandbox for which there is no save. Restore adds to a save what none contains.
	CarryOver(context.Context) error
	Restore(context.Context)
	Tidy()
	// Branch is nil unless the agent's commands can switch a person's branch.
	Branch() gate.Branch
	// Take keeps the measured change. Missed is told if that failed in a leg that was already stopping.
	Take(context.Context) error
	Missed(error)
	// Vouch makes the verdict one about the destination as it is now, which a person may have changed meanwhile.
	Vouch(context.Context) error
	// Shed drops the copies that no later leg needs. If it fails, they only stay until `surehand prune`.
	Shed(context.Context)
}

// To picks a leg's destination. A disposable checkout is nobody's own.
func To(checker *verify.Checker, disposable bool) Destination {
	patch := patchOnly{checker.Shared, checker}
	switch {
	case disposable:
		return patch
	case checker.Workspace.Traits().InPlace:
		return &inPlace{person{patchOnly: patch}}
	}
	return &copied{person{patchOnly: patch}}
}

// patchOnly keeps the change in the task's folder, and does nothing else.
type patchOnly struct {
	*state.Shared
	checker *verify.Checker
}

func (patchOnly) Begin()                          {}
func (patchOnly) Clear(context.Context) error     { return nil }
func (patchOnly) CarryOver(context.Context) error { return nil }
func (patchOnly) Restore(context.Context)         {}
func (patchOnly) Tidy()                           {}
func (patchOnly) Branch() gate.Branch             { return nil }
func (patchOnly) Missed(error)                    {}
func (patchOnly) Vouch(context.Context) error     { return nil }
func (patchOnly) Shed(context.Context)            {}

func (d patchOnly) Take(ctx context.Context) error {
	if d.unchanged() {
		return nil
	}
	return d.keepPatch(ctx, func(io.Writer) error { return nil })
}

func (d patchOnly) unchanged() bool {
	return d.checker.Change.Set != nil && len(d.checker.Change.Set.Entries) == 0
}

var errNoPatch = errors.New("there is nothing to keep")

// keepPatch writes the change, and then whatever more adds. more can call it off with errNoPatch.
func (d patchOnly) keepPatch(ctx context.Context, more func(io.Writer) error) error {
	path := filepath.Join(d.StateDir, patchFile)
	err := files.WriteFrom(path, func(out io.Writer) error {
		if err := d.Sandbox().Patch(ctx, out); err != nil {
			return err
		}
		return more(out)
	})
	if err == nil {
		d.Result.Patch = path
	} else if !errors.Is(err, errNoPatch) {
		return fmt.Errorf("cannot keep the change as a patch: %w", err)
	}
	return nil
}
