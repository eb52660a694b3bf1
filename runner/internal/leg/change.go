package leg

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/internal/workspace/snapshot"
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
	// inCheckout means that a person's checkout has all of it.
	inCheckout bool
}

func (c *change) publishable() bool { return c.Set != nil && len(c.Refused) == 0 }

func (l *Leg) measure(ctx context.Context) (err error) {
	l.change = nil
	if l.inPlace() {
		if err := l.ownBranch().Need(); err != nil {
			return err
		}
	}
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
	return &change{Changes: changes, files: files}, nil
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
