package leg

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
)

// shed drops the copies of a person's files and of the agent's work, once their checkout holds all that a later leg needs.
// If it fails, they only stay until `surehand prune`.
func (l *Leg) shed(ctx context.Context) {
	j, box := l.Journal, l.personsCheckout()
	arrived := l.change != nil && l.change.inCheckout && (l.inPlace() || j.Finished())
	if box == nil || !arrived && !j.Spec.Ask && len(j.Messages) > 0 {
		return
	}
	saves := l.saves().Paths(j.Saves)
	if j.Note(journal.Note{Saves: []string{}}); j.Commit() != nil {
		return
	}
	_ = box.Shed(context.WithoutCancel(ctx))
	for _, save := range saves {
		os.Remove(save)
	}
}

// carryOver starts a follow-up's sandbox from the work as it now stands in the person's checkout.
func (l *Leg) carryOver(ctx context.Context) error {
	if l.home == nil || len(l.Journal.Messages) == 0 || l.Journal.Stages.Racing {
		return nil
	}
	delivered, err := l.home.Delivered(ctx)
	switch {
	case err != nil:
		return err
	case delivered == nil:
		return cannot("The files that this task changed have grown past the limits of a change. Start a new task.")
	case len(delivered.Entries) == 0:
		return nil
	}
	if err := l.agent.Deliver(ctx, delivered); err != nil {
		return cannot("The work so far could not be brought into the sandbox, because %v.", err)
	}
	save, err := l.saves().Add(func(out io.Writer) (bool, error) { return l.agent.Save(ctx, out) })
	if save != "" {
		l.Journal.Note(journal.Note{Saves: []string{save}})
	}
	return err
}

// heedPruning lets a finished task go on from the checkout alone, and refuses one whose work was thrown away.
func (l *Leg) heedPruning() error {
	if _, err := os.Stat(filepath.Join(l.StateDir, givenUpMark)); err == nil {
		return cannot("This task was pruned before it had finished, so it cannot go on. Start a new one.")
	}
	mark := filepath.Join(l.StateDir, prunedMark)
	if _, err := os.Stat(mark); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	l.Journal.Note(journal.Note{Saves: []string{}})
	if err := l.Journal.Commit(); err != nil {
		return err
	}
	l.note("The task had been pruned, so the change counts from the checkout as this leg found it.")
	os.Remove(filepath.Join(l.StateDir, "shadow", "origin.json")) // in case pruning was cut short
	return os.Remove(mark)
}
