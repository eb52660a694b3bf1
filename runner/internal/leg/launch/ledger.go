package launch

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/local/checkout"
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

// takeCheckout keeps to one task at a time in a checkout, since each would take the other's files for its own.
// A question or a verification changes nothing, and so neither waits nor makes anyone wait.
func takeCheckout(o Options) (release func(), err error) {
	if o.Spec.Ask || o.Verify != nil {
		return func() {}, nil
	}
	release, busy := checkout.Lock(o.Checkout)
	if busy == nil {
		return release, nil
	}
	book, err := OpenLedger(o.Home)
	if err != nil {
		return nil, err
	}
	defer book.Close()
	tasks, err := book.Tasks()
	if err != nil {
		return nil, err
	}
	which := ""
	for _, task := range tasks {
		switch {
		case task.PID == 0 || task.Scope != o.Checkout:
		case task.ID == o.Task:
			return checkout.Inherit(o.Checkout), nil // the ledger refuses a second driver, unless it takes over
		default:
			which = fmt.Sprintf(" (%s, process %d)", task.ID, task.PID)
		}
	}
	return nil, fmt.Errorf("%w%s: wait for it, or use another worktree", busy, which)
}

// NeedFreeCheckout fails if Local would now refuse the leg because a task is running there.
func NeedFreeCheckout(o Options) error {
	o.Task = "" // its own driver counts too
	release, err := takeCheckout(o)
	if err == nil {
		release()
	}
	return err
}
