package workflows

import (
	"context"
	"fmt"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/workflows/internal/record"
)

// demandBudget turns a new task away when under a hundredth of the day is left. A later leg is let through to its run
// job, which stops before setup and reports when the task can go on.
func (r *repository) demandBudget(ctx context.Context, task *record.Record) error {
	spending, err := record.LoadSpending(ctx, r.git)
	if err != nil {
		return err
	}
	budget, setting := task.Config.Caps(), ""
	switch left := spending.Left(task); {
	case left.USD < min(budget.DailyUSD/100, budget.TaskUSD/2):
		setting = fmt.Sprintf("budget.daily_usd is %g", budget.DailyUSD)
	case left.Tokens < min(budget.DailyTokens/100, budget.TaskTokens/2):
		setting = fmt.Sprintf("budget.daily_tokens is %d", budget.DailyTokens)
	default:
		return nil
	}
	return fmt.Errorf("the day's budget is spent, or held by tasks that are running: %s; ask again when they have ended or after 00:00 UTC, or raise it in %s",
		setting, config.Path)
}

func (r *repository) holdBudget(ctx context.Context, task *record.Record) (ceiling ledger.Spend, err error) {
	subject := fmt.Sprintf("Hold a share for leg %d of %s", task.Leg().Number, task.ID)
	err = record.ChangeSpending(ctx, r.git, subject, func(s *record.Spending) { ceiling = s.Hold(task) })
	return ceiling, err
}

// settleBudget leaves the whole share held if nobody knows what the leg spent.
func (p *publication) settleBudget(ctx context.Context) {
	if !p.task.Leg().Accounted() && p.work.Err != nil {
		return
	}
	subject := fmt.Sprintf("Settle leg %d of %s", p.task.Leg().Number, p.task.ID)
	if err := record.ChangeSpending(ctx, p.git, subject, func(s *record.Spending) { s.Settle(p.task) }); err != nil {
		p.note("What this leg did not spend stays held until the day ends: %v.", err)
	}
}
