package workflows

import (
	"context"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/workflows/internal/record"
)

// Order is what admit fixed for a leg of a task.
type Order struct {
	// Task is the task's id.
	Task string
	// Leg counts from 1.
	Leg int
	// Text is what the person asked for.
	Text string
	// Base is the commit of BaseBranch from which the work starts, and Branch is where it will be pushed.
	BaseBranch, Base, Branch string
	// Config is checked and has its defaults. Image and Setup stay unset where they are to be detected.
	Config config.Config
	// SetupHosts are the hosts that setup used in an earlier attempt or leg.
	SetupHosts []string
}

// LoadOrder reads a task's order from its record. It needs only a token that can read, and refuses a task that
// another run holds.
func LoadOrder(ctx context.Context, run Run, task string) (*Order, error) {
	repo, err := connect(run)
	if err != nil {
		return nil, err
	}
	held, err := repo.heldTask(ctx, task)
	if err != nil {
		return nil, err
	}
	return orderFor(held), nil
}

func orderFor(task *record.Record) *Order {
	return &Order{
		Task: task.ID, Leg: len(task.Legs), Text: task.Text,
		BaseBranch: task.BaseBranch, Base: task.Base, Branch: task.Branch,
		Config: task.Config, SetupHosts: task.SetupHosts,
	}
}
