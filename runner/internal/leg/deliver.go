package leg

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/failpoint"
	"github.com/surehand-dev/surehand/runner/internal/progress"
	"github.com/surehand-dev/surehand/runner/internal/workspace"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/result"
)

const (
	patchFile = "change.patch"
	// maxRechecks bounds the chase after a checkout that keeps changing.
	maxRechecks = 2
)

// personsCheckout is the worker in a person's own checkout, or nil.
func (l *Leg) personsCheckout() *workspace.Sandbox {
	if l.inPlace() {
		return l.agent
	}
	return l.home
}

// collect puts the change into the result, into a patch file, and into the person's checkout.
func (l *Leg) collect(ctx context.Context) error {
	if l.change == nil {
		if err := l.measure(ctx); err != nil {
			return err
		}
	}
	if err := l.releaseCheckout(ctx); err != nil {
		return err
	}
	l.result.Changed, l.result.LeftOut, l.result.Refused = l.change.files, l.change.LeftOut, l.change.Refused
	inSubmodules, err := l.keepPatch(ctx)
	switch {
	case err != nil:
		return err
	case l.home == nil:
		l.change.inCheckout = l.inPlace()
		return nil
	case !l.change.publishable():
		return nil
	}
	err = l.deliver(ctx, inSubmodules)
	if err != nil && l.result.Patch != "" {
		return cannot("The change was not applied to your checkout, so it is only in %s. %v", l.result.Patch, err)
	}
	return err
}

func (l *Leg) deliver(ctx context.Context, inSubmodules bool) error {
	switch {
	case l.Journal.Stages.Racing && l.result.Ended != result.Clean:
		return cannot("It is an attempt that has not been chosen.")
	case inSubmodules:
		return cannot("It has work inside a submodule, and Surehand leaves your submodules alone. Apply it with `git apply`, and resume to have it checked.")
	}
	if err := l.ownBranch().Need(); err != nil {
		return err
	}
	failpoint.Reach("delivering", 0)
	if err := l.home.Deliver(ctx, l.change.Set); err != nil {
		return cannot("Delivery stopped, because %v.", err)
	}
	failpoint.Reach("delivered", 0)
	l.change.inCheckout = true
	return nil
}

var errNoPatch = errors.New("there is nothing to keep")

// keepPatch reports whether the patch has work inside submodules that a person's checkout lacks.
func (l *Leg) keepPatch(ctx context.Context) (inSubmodules bool, err error) {
	unchanged := l.change.Set != nil && len(l.change.Set.Entries) == 0
	if unchanged && l.home == nil || l.inPlace() && len(l.change.Refused) == 0 {
		return false, nil
	}
	path := filepath.Join(l.StateDir, patchFile)
	err = files.WriteFrom(path, func(out io.Writer) error {
		if err := l.agent.Patch(ctx, out); err != nil || l.home == nil {
			return err
		}
		inSubmodules, err = l.submoduleWork().keep(ctx, out)
		if err == nil && unchanged && !inSubmodules {
			return errNoPatch
		}
		return err
	})
	switch {
	case errors.Is(err, errNoPatch):
		return false, nil
	case err != nil:
		return false, fmt.Errorf("cannot keep the change as a patch: %w", err)
	}
	l.result.Patch = path
	return inSubmodules, nil
}

// vouch makes the verdict one about the person's checkout as it is now, which they may have changed meanwhile.
func (l *Leg) vouch(ctx context.Context) error {
	if l.personsCheckout() == nil || l.result.Check == nil {
		return nil
	}
	err := l.checkCheckout(ctx)
	if err != nil && l.result.Outcome == result.Pass {
		l.result.Outcome = result.NotChecked
	}
	return err
}

func (l *Leg) checkCheckout(ctx context.Context) error {
	defer func(loud *progress.Printer) { l.Progress = loud }(l.Progress)
	checked, alone := l.change.Set, l.result.Outcome
	for round := 0; ; round++ {
		if err := l.ownBranch().Need(); err != nil {
			return err
		}
		present, err := l.personsCheckout().Present(ctx, checked)
		if err != nil {
			return err
		}
		if len(present.Differ) == 0 {
			edits, err := editsIn(ctx, l.personsCheckout())
			if err != nil || edits == l.checkedEdits {
				return err
			}
			present.Differ, present.Set = []string{"a submodule"}, checked
		}
		paths := strings.Join(present.Differ, ", ")
		if present.Set == nil || round > maxRechecks {
			return cannot("Your checkout is not the tree that was checked: it has changed meanwhile, as in %s. Resume to check it again.", paths)
		}
		if round == 0 {
			l.Progress.Stage("Your checkout has changed meanwhile, so it is checked as it is now.")
			// Our own log may be the file that changes, so look again, and say no more.
			l.Progress = progress.New(io.Discard, l.redact)
			continue
		}
		if l.home != nil { // a submodule may have gained a commit
			if err := l.exportSource(ctx); err != nil {
				return err
			}
		}
		check, err := l.check(ctx, present.Set, l.untouched(l.borrowed()))
		if err != nil {
			return err
		}
		checked = present.Set
		l.judge(check)
		l.note("Your checkout changed during the task, as in %s. The verdict is for the checkout with those edits.", paths)
		if alone == result.Pass && !check.Passed() {
			l.note("Without your edits, the check passed.")
		}
	}
}
