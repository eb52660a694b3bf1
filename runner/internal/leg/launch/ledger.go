package launch

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/workspace/checkpoint"
)

// OpenLedger opens the one ledger under home.
func OpenLedger(home string) (*ledger.Ledger, error) {
	return ledger.Open(filepath.Join(home, "ledger.db"))
}

// StateDir is a task's own folder.
func StateDir(home, task string) string { return filepath.Join(home, "tasks", task) }

// Drive makes this process the task's only driver, until release.
func Drive(o Options) (_ *journal.Journal, release func(), err error) {
	book, err := OpenLedger(o.Home)
	if err != nil {
		return nil, nil, err
	}
	task, err := book.Acquire(o.Task, ledger.Claim{Scope: o.Checkout, Takeover: o.Takeover})
	if err != nil {
		book.Close()
		if errors.As(err, new(*ledger.HeldError)) {
			err = fmt.Errorf("%w: let it finish, or stop it with `surehand resume %s --takeover`", err, o.Task)
		}
		return nil, nil, err
	}
	release = func() {
		task.Release()
		book.Close()
	}
	var j *journal.Journal
	err = load(task, o)
	if err == nil {
		j, err = journal.Load(task)
	}
	if err != nil {
		release()
		return nil, nil, err
	}
	return j, release, nil
}

// load fills an empty ledger from the checkpoint, if there is one.
func load(task *ledger.Task, o Options) error {
	if o.From == nil {
		return nil
	}
	if len(o.From.Entries) == 0 || len(task.Entries()) > 0 {
		return errors.New("a checkpoint needs entries, and an empty state folder to load them into")
	}
	if err := errors.Join(task.Append(o.From.Entries...), checkpoint.In(StateDir(o.Home, o.Task)).Import(o.From.Saves)); err != nil {
		return fmt.Errorf("the checkpoint cannot be loaded: %w", err)
	}
	return nil
}
