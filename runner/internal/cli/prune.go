package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/internal/leg/launch"
	"github.com/surehand-dev/surehand/runner/internal/local/checkout"
	"github.com/surehand-dev/surehand/runner/internal/local/delivery"
)

type pruneCommand struct {
	ID string `arg:"" optional:"" help:"Prune only this task, even if it is unfinished. Work that has not reached the checkout is then lost."`
}

var errUnfinished = errors.New("the task is unfinished")

func (c *pruneCommand) Run(stdout io.Writer) error {
	return withShelf(func(s *shelf) (failures error) {
		chosen := s.tasks
		if c.ID != "" {
			t, _, err := s.find(c.ID)
			if err != nil {
				return err
			}
			chosen = []ledger.Summary{t.Summary}
		}
		var total int64
		var pruned, unfinished, busy int
		for _, summary := range chosen {
			switch freed, err := c.prune(s, summary); {
			case errors.Is(err, errUnfinished):
				unfinished++
			case errors.Is(err, checkout.ErrBusy) && c.ID == "":
				busy++
			case err != nil:
				failures = errors.Join(failures, fmt.Errorf("task %s was not pruned: %w", summary.ID, err))
			case freed > 0:
				total, pruned = total+freed, pruned+1
			}
		}
		fmt.Fprintf(stdout, "Pruned %s, which freed %.1f MB. Reports and costs stay.\n", counted(pruned, "task"), float64(total)/1e6)
		if unfinished > 0 {
			fmt.Fprintf(stdout, "Kept %s. To give one up, run `surehand prune ID`.\n", counted(unfinished, "unfinished task"))
		}
		if busy > 0 {
			fmt.Fprintf(stdout, "Kept %s of checkouts in which one is running.\n", counted(busy, "task"))
		}
		return failures
	})
}

// prune holds the checkout, so that the task cannot be resumed meanwhile.
func (c *pruneCommand) prune(s *shelf, summary ledger.Summary) (freed int64, err error) {
	if summary.PID != 0 {
		return 0, checkout.ErrBusy
	}
	unlock, err := checkout.Lock(summary.Scope)
	if err != nil {
		return 0, err
	}
	defer unlock()
	t, err := s.read(summary)
	switch {
	case err != nil:
		return 0, err
	case c.ID == "" && !delivery.Spare(t.State):
		return 0, errUnfinished
	}
	return delivery.Prune(launch.StateDir(s.home, t.ID), t.State)
}
