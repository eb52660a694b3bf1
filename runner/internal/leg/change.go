package leg

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/internal/snapshot"
	"github.com/surehand-dev/surehand/runner/result"
)

const (
	maxObjections    = 3
	refusalsToRelate = 20
)

// change is the agent's work, reviewed by the rules that publishing will apply.
type change struct {
	*snapshot.Changes
	files []result.File
}

func (c *change) publishable() bool { return c.Set != nil && len(c.Refused) == 0 }

func (l *Leg) measure(ctx context.Context) (err error) {
	l.change = nil
	if l.controlled() {
		if err := l.controls.PutBack(ctx); err != nil {
			return err
		}
	}
	l.change, err = l.readChange(ctx)
	return err
}

func (l *Leg) readChange(ctx context.Context) (*change, error) {
	changes, err := l.agent.Changes(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot read the agent's change: %w", err)
	}
	if changes.Set == nil {
		return &change{Changes: changes}, nil
	}
	files, refused := changeset.Review(changes.Set, changes.Before, l.config.Protect)
	changes.Refused = slices.Concat(changes.Refused, refused, l.ownSecretsIn(changes))
	return &change{changes, files}, nil
}

// ownSecretsIn finds our keys whatever they look like, which the general patterns cannot.
func (l *Leg) ownSecretsIn(changes *snapshot.Changes) (refused []result.Refusal) {
	for _, entry := range changes.Set.Entries {
		added := func(secret string) bool {
			return bytes.Contains(entry.Data, []byte(secret)) && !slices.ContainsFunc(changes.Before, func(old changeset.Entry) bool {
				return old.Path == entry.Path && bytes.Contains(old.Data, []byte(secret))
			})
		}
		if slices.ContainsFunc(l.Secrets, added) {
			refused = append(refused, result.Refusal{Path: entry.Path, Cause: "it holds a secret of this run", Remedy: "remove it, and replace that key"})
		}
	}
	return refused
}

// objection tells the agent what would be refused while it can still put that right. It does not repeat itself:
// if the task needs such a change, the patch should keep it.
func (l *Leg) objection(ctx context.Context) (string, error) {
	if err := l.measure(ctx); err != nil {
		return "", err
	}
	for _, o := range [][2]string{{l.brokenRules(), "breaks a publishing rule"}, {l.markersLeft(), "leaves conflict markers"}} {
		if text, fault := o[0], o[1]; text != "" && !slices.Contains(l.objections, text) && len(l.objections) < maxObjections {
			l.objections = append(l.objections, text)
			l.Progress.Stage("The change %s, so the agent is asked to put it right.", fault)
			return text, nil
		}
	}
	if text, err := l.controlsAtStop(ctx); text != "" || err != nil {
		return text, err
	}
	return l.prove(ctx)
}

func (l *Leg) brokenRules() string {
	if len(l.change.Refused) == 0 {
		return ""
	}
	var list strings.Builder
	for _, refusal := range l.change.Refused[:min(refusalsToRelate, len(l.change.Refused))] {
		fmt.Fprintf(&list, "- %s: %s\n", refusal.Path, refusal.Cause)
	}
	return "As it stands, your whole change will be refused:\n" + list.String() + "Undo or fix that, then finish again. " +
		"If the task cannot be done without it, leave it and say so: the change is then kept as a patch for a person to apply."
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
	set := l.change.Set
	l.result.Changed, l.result.LeftOut, l.result.Refused = l.change.files, l.change.LeftOut, l.change.Refused
	if set != nil && len(set.Entries) == 0 {
		return nil
	}
	if len(l.result.Refused) > 0 || !l.inPlace() {
		if err := l.keepPatch(ctx); err != nil {
			return err
		}
	}
	if l.home == nil || set == nil || len(l.result.Refused) > 0 {
		return nil
	}
	if err := l.home.Deliver(ctx, set); err != nil {
		return cannot("The change could not be applied to your checkout, so it is only in %s: %v. Undo or move your own edit "+
			"to that file, and resume.", l.result.Patch, err)
	}
	return nil
}

func (l *Leg) keepPatch(ctx context.Context) error {
	patch, err := os.Create(filepath.Join(l.StateDir, "change.patch"))
	if err != nil {
		return err
	}
	if err := errors.Join(l.agent.Patch(ctx, patch), patch.Close()); err != nil {
		os.Remove(patch.Name())
		return fmt.Errorf("cannot keep the change as a patch: %w", err)
	}
	l.result.Patch = patch.Name()
	return nil
}
