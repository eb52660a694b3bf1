package workflows

import (
	"context"
	"fmt"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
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
	// Ask means that Text is a question, to be answered without running or changing anything.
	Ask bool
	// Threads name the review threads in Text. Conflicted means that Base is a merge with its conflicts unresolved.
	Threads    []string
	Conflicted bool
	// Base is the commit from which the work starts: one of BaseBranch, or the tip of the task's own branch.
	BaseBranch, Base string
	// Config is checked and has its defaults. Image and Setup stay unset where they are to be detected.
	Config config.Config
	// SetupHosts are the hosts that setup may use. While they are nil, it may use any public one.
	SetupHosts []string
	// From is the checkpoint to carry on from, if any.
	From   *Place
	Memory result.Memory
	// Checks is set if the leg only runs the check. It has the report on the work that Base holds.
	Checks *Place
	// Remark says what the leg could not take over from earlier ones.
	Remark string
	// Shortened says why Config has fewer minutes than the repository asked for, if it does.
	Shortened string
	// Ceiling is the task's total at which it has used up its share of the day's budget.
	Ceiling *ledger.Spend
}

// LoadOrder reads a task's order from its record. It needs only a token that can read, and refuses a task that
// another run holds. A re-run that skipped admit gets the next leg, if there is nothing to decide.
func LoadOrder(ctx context.Context, run Run, task string) (*Order, error) {
	repo, err := connect(run)
	if err != nil {
		return nil, err
	}
	held, err := repo.heldTask(ctx, task)
	rerun := err == nil && run.Attempt > held.Leg().Attempt
	if rerun {
		err = repo.rerun(ctx, held)
	}
	if err != nil {
		return nil, err
	}
	if leg := held.Leg(); leg.Denied && leg.From == 0 {
		return nil, errDenied // without its checkpoint, the runner would make another plan
	}
	ceiling, err := repo.ceiling(ctx, held, rerun)
	if err != nil {
		return nil, err
	}
	order := orderFor(held, ceiling)
	repo.fitToJob(ctx, held, order)
	return order, nil
}

// rerun adds this attempt's leg, in memory only: publish will store the same one.
func (r *repository) rerun(ctx context.Context, task *record.Record) error {
	if err := r.catchUp(ctx, task, r.run.Attempt-1); err != nil {
		return err
	}
	if source := task.Source(); source != nil && source.Pin == "" {
		return fmt.Errorf("it is not known what leg %d did: %w; %s", source.Number, r.inspectLeg(ctx, task, source).Err, task.HowToResume())
	}
	if tip, err := r.tipOf(ctx, task); err != nil {
		return err
	} else if tip != task.Leg().Tip() || task.Leg().Rebased {
		return fmt.Errorf("someone else has changed the branch %s; %s", task.Branch, task.HowToResume())
	}
	task.Rerun(r.run.Attempt, r.run.Actor)
	return nil
}

func orderFor(task *record.Record, ceiling ledger.Spend) *Order {
	leg := task.Leg()
	order := &Order{
		Task: task.ID, Leg: leg.Number, Text: task.Text + task.Clarified(""), Ask: task.Asked,
		BaseBranch: task.BaseBranch, Base: leg.Base,
		Config: task.Config, SetupHosts: task.SetupHosts, Memory: task.Memory, Remark: leg.Remark, Ceiling: &ceiling,
	}
	if request := task.Request(); request.Text != "" {
		order.Text += "\n\n" + request.Text + task.Clarified(request.Key)
		if !task.Adopted {
			order.Text = "The task began with these words:\n" + order.Text
		}
		order.Conflicted = request.Merge != nil && leg.Base == request.Merge.Draft
		for _, thread := range request.Threads {
			order.Threads = append(order.Threads, fmt.Sprint(thread.ID))
		}
	}
	if order.SetupHosts == nil && !task.OnTrustedBase() {
		order.SetupHosts = []string{} // the agent has had a say in this tree's setup
	}
	if leg.From != 0 {
		order.From = new(placeOf(task, &task.Legs[leg.From-1]))
	}
	if leg.Checks != 0 {
		order.Checks = new(placeOf(task, &task.Legs[leg.Checks-1]))
	}
	return order
}
