package leg

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/internal/agent/lessons"
	"github.com/surehand-dev/surehand/runner/internal/agent/library"
)

const faultsToNote = 10

// playbooks returns the text to add to the request, for those that it names.
func (l *Leg) playbooks(ctx context.Context) (advice string, err error) {
	names := library.Named(l.Journal.Spec.Text)
	if len(names) == 0 || l.Journal.Stages.Briefed {
		return "", nil
	}
	own, err := l.atStart(ctx, library.PlaybooksDir)
	if err != nil {
		return "", cannot("The work was not started, because the playbooks could not be read: %v.", err)
	}
	selected, passedOver, err := library.ReadPlaybooks(own).Select(names)
	if err != nil {
		return "", cannot("The work was not started, because %v. Put that right, and ask again. `surehand playbooks` lists them all.", err)
	}
	l.noteFaults(passedOver[:min(len(passedOver), faultsToNote)])
	for _, playbook := range selected {
		l.note("The agent was given the playbook %s.", playbook.Name)
		advice += playbook.Advice()
	}
	return advice, nil
}

// lessons returns the text to add to the planner's request, and the lessons' ids.
func (l *Leg) lessons(ctx context.Context) (string, []string, error) {
	entries, err := cmp.Or(l.home, l.agent).Stored(ctx, true, changeset.LessonsPath)
	var book *lessons.Book
	if err == nil && len(entries) > 0 {
		book, err = lessons.Read(entries[0].Data)
	}
	if err != nil && ctx.Err() == nil {
		l.note("The lessons are not used: %v.", err)
	}
	if book == nil {
		return "", nil, ctx.Err()
	}
	l.noteFaults(book.Faults)
	advice, ids := lessons.Advice(book.Relevant(library.Unframed(l.Journal.Spec.Text)))
	if advice != "" {
		advice = "\n\n" + advice
	}
	return advice, ids, nil
}

// atStart reads a folder as it was when the task began. Until the agent has acted, a person's checkout still shows
// that, which spares most tasks a git process. A disposable checkout may have no working files.
func (l *Leg) atStart(ctx context.Context, dir string) ([]changeset.Entry, error) {
	if !l.Disposable && l.Number == 1 && len(l.Journal.Effects) == 0 {
		if _, err := os.Lstat(filepath.Join(l.Checkout, dir)); errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
	}
	return l.agent.Stored(ctx, false, dir)
}

func (l *Leg) noteFaults(faults []string) {
	for _, fault := range faults[:min(len(faults), faultsToNote)] {
		l.note("%s", l.redact.Replace(fault))
	}
	if len(faults) > faultsToNote {
		l.note("%d more files are not used.", len(faults)-faultsToNote)
	}
}
