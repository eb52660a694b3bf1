package local

import (
	"errors"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/internal/leg/launch"
	"github.com/surehand-dev/surehand/runner/internal/local/checkout"
	"github.com/surehand-dev/surehand/runner/internal/local/delivery"
)

// ErrUnfinished means that pruning the task would lose work.
var ErrUnfinished = errors.New("the task is unfinished")

// Prune frees a task's folder. It locks the checkout, so that the task cannot be resumed meanwhile.
func (s *Store) Prune(summary ledger.Summary, evenUnfinished bool) (freed int64, err error) {
	if summary.PID != 0 {
		return 0, checkout.ErrBusy
	}
	unlock, err := checkout.Lock(summary.Scope)
	if err != nil {
		return 0, err
	}
	defer unlock()
	t, err := s.Read(summary)
	switch {
	case err != nil:
		return 0, err
	case !evenUnfinished && !delivery.Spare(t.State):
		return 0, ErrUnfinished
	}
	return delivery.Prune(launch.StateDir(s.home, t.ID), t.State)
}
