package agent

import (
	"fmt"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/model"
)

const (
	// advancesInATask bounds the checkpoints that advances take: each covers this fraction of the budget beyond its request.
	advancesInATask = 20
	// Unpriced tokens up to this fraction of their cap need no advance, which spares a free model a write for each request.
	tokenGrace = 100
)

// ifLost is what a request counts if the leg dies during it. That is its most, but a reply that may never have come takes
// no more than half of what is left, so that one crash does not end the task.
func (b *Budget) ifLost(least, most ledger.Spend) ledger.Spend {
	rest := b.limit().Minus(b.Journal.Spent())
	return least.Plus(most.Minus(least).Within(ledger.Spend{USD: rest.USD / 2, Tokens: rest.Tokens / 2}.Minus(least)))
}

// advance returns nil once most would count even if the leg died.
func (b *Budget) advance(d *model.Deployment, most ledger.Spend) error {
	j, budget := b.Journal, b.Journal.Spec.Config.Caps()
	spent := j.Spent()
	if !d.Costs() {
		most.USD = 0
	}
	atRisk := most.Tokens
	if b.Keeper != nil { // the latest checkpoint may be any of this leg's
		atRisk += spent.Tokens
	}
	if atRisk <= budget.TaskTokens/tokenGrace {
		most.Tokens = 0
	}
	if j.Advanced.UpTo.Minus(spent).Covers(most) {
		return nil
	}
	if b.Keeper != nil && most.USD > 0 {
		most.USD += budget.TaskUSD / advancesInATask
	}
	if b.Keeper != nil && most.Tokens > 0 {
		most.Tokens += budget.TaskTokens / advancesInATask
	}
	j.Note(journal.Note{Advance: &journal.Advance{UpTo: spent.Plus(most).Within(b.limit()), Model: d.Name()}})
	if err := j.Commit(); err != nil {
		return err
	}
	if err := b.Keeper.Flush(); err != nil {
		b.dropAdvance()
		return fmt.Errorf("the model was not asked, because a checkpoint could not be stored first, and without one its cost could go uncounted: %w", err)
	}
	return nil
}

// limit is the total that the leg cannot pass.
func (b *Budget) limit() ledger.Spend {
	budget := b.Journal.Spec.Config.Caps()
	limit := ledger.Spend{USD: budget.TaskUSD, Tokens: budget.TaskTokens}
	if b.Ceiling != nil {
		return limit.Within(*b.Ceiling)
	}
	return limit
}

// tried ends the advance for one try. One that is stored off the machine stands, since a new one costs a checkpoint.
func (b *Budget) tried() {
	if b.Keeper == nil {
		b.dropAdvance()
	}
}

func (b *Budget) dropAdvance() {
	if b.Journal.Advanced != (journal.Advance{}) {
		b.Journal.Note(journal.Note{Advance: &journal.Advance{}})
	}
}
