package delivery

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/gate"
	"github.com/surehand-dev/surehand/runner/internal/local/checkout"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

// inPlace is a person's checkout in which the agent itself works.
type inPlace struct{ person }

func (d *inPlace) Branch() gate.Branch { return d.ownBranch() }

func (d *inPlace) Clear(ctx context.Context) error { return d.clearAway(ctx, d.clearAfterCall) }

func (d *inPlace) Take(ctx context.Context) (err error) {
	if len(d.checker.Change.Refused) > 0 {
		err = d.patchOnly.Take(ctx)
	}
	d.arrived = err == nil
	return err
}

// clearAfterCall removes what the call that a crash interrupted has left in a person's checkout.
func (d *inPlace) clearAfterCall() {
	j, call := d.Journal, startedCall(d.Journal)
	if j.Open() == nil || len(j.Legs) < 2 {
		return
	}
	if call.Command == "" {
		for _, path := range call.Targets() {
			files.RemoveTemps(filepath.Dir(files.Resolve(files.Within(d.Checkout, path))))
		}
		return
	}
	for _, lock := range checkout.ClearGitLocks(d.Checkout, j.Legs[len(j.Legs)-2].Began) {
		d.Progress.Stage("Removed %s, which an interrupted git had left.", lock)
	}
}

// Tidy removes the half-made writes of tasks that died here and were never resumed, or the agent could commit them.
func (d *inPlace) Tidy() {
	for _, path := range d.Sandbox().Beginning.Ignored {
		if strings.HasPrefix(filepath.Base(path), files.TempPrefix) {
			os.Remove(filepath.Join(d.Checkout, path))
		}
	}
}
