package record

import (
	"fmt"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

// Forfeit counts all the money that the task had left as spent, if nobody can tell what this leg did with it. It returns
// a sentence to add to a remark.
func (r *Record) Forfeit(leg *Leg) string {
	rest := unspentBy(r).USD
	if leg == nil || leg.Accounted() || leg.Checks != 0 || rest <= 0 || !mayCost(r) {
		return ""
	}
	r.Memory.Used = r.Memory.Used.Plus(result.Used{CostUSD: &rest, PricedFailures: 1, EstimatedFailures: 1})
	leg.Used = r.Memory.Used
	return fmt.Sprintf(" Nothing shows what leg %d spent, so all that it could have counts: $%.2f.", leg.Number, rest)
}

func mayCost(r *Record) bool {
	budget, models := r.Config.Budget, r.Config.Models
	paid := func(m config.Model) bool {
		ownServer := strings.HasPrefix(m.Model, "compat/") && budget.TaskUSD+budget.DailyUSD == 0 || strings.HasPrefix(m.Model, "ollama/")
		return m.Price != config.Price{} || !m.Free && !ownServer && !strings.HasSuffix(m.Model, ":free")
	}
	return r.Memory.Used.USD() > 0 || len(models) == 0 || slices.ContainsFunc(models, paid)
}
