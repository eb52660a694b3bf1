package journal

import (
	"testing"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/result"
)

func TestATaskCountsTheHighestOfItsTotals(t *testing.T) {
	for _, c := range []struct{ advance, record, want float64 }{{0, 0.5, 1}, {0, 3, 3}, {2, 0, 2}, {2, 2, 2}, {2, 3, 3}} {
		j := &Journal{State: &State{}}
		j.Note(Note{LegBegan: 1, Usage: &model.Usage{Input: 1, CostUSD: new(1.0)}})
		j.Note(Note{Advance: &Advance{UpTo: ledger.Spend{USD: c.advance}}})
		for leg := 2; leg <= 3; leg++ {
			j.Note(Note{LegBegan: leg})
			j.CatchUp(result.Used{Requests: 2, PricedRequests: 2, CostUSD: &c.record})
			if got := j.Spent().USD; got != c.want {
				t.Errorf("%+v: leg %d starts at $%g", c, leg, got)
			}
		}
	}
}
