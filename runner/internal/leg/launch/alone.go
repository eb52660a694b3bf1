package launch

import (
	"fmt"

	"github.com/surehand-dev/surehand/runner/internal/local/checkout"
)

// takeCheckout keeps to one task at a time in a checkout, since each would take the other's files for its own.
// A question changes nothing, and so neither waits nor makes anyone wait.
func takeCheckout(o Options) (release func(), err error) {
	if o.Spec.Ask {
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
