package journal

import (
	"time"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/result"
)

// Advance is written before money is spent. If the leg then dies, the task counts as having spent UpTo in all.
type Advance struct {
	UpTo  ledger.Spend `json:"up_to"`
	Model string       `json:"model,omitempty"`
}

// Spent is what counts against the task's budget.
func (s *State) Spent() ledger.Spend {
	used := s.Inherited.Used.Plus(s.used)
	return ledger.Spend{USD: used.USD(), Tokens: used.UnpricedTokens}
}

// UsedIfLost is Used as the next leg will find it, if nothing more is stored of this one.
func (s *State) UsedIfLost() result.Used {
	if usage, open := s.unaccounted(); open {
		return s.Used().Plus(Request{Usage: usage}.Used())
	}
	return s.Used()
}

// CatchUp raises the task's total to one that is kept elsewhere, as when this ledger is from an older checkpoint.
func (j *Journal) CatchUp(total result.Used) {
	if more := total.Beyond(j.Used()); more.USD() > 0 || more.UnpricedTokens > 0 {
		j.Note(Note{Elsewhere: &more})
	}
}

func (s *State) applySpend(at time.Time, note Note) {
	if note.Usage != nil {
		s.count(at, *note.Usage)
	}
	if note.Advance != nil {
		s.Advanced, s.advancedAt = *note.Advance, at
	}
	if note.Elsewhere != nil {
		s.used = s.used.Plus(*note.Elsewhere)
	}
}

func (s *State) unaccounted() (usage model.Usage, open bool) {
	rest := s.Advanced.UpTo.Minus(s.Spent())
	usage = model.Usage{Model: s.Advanced.Model, Guessed: rest.Tokens, Failed: true}
	if rest.USD > 0 {
		usage.Basis, usage.CostUSD = model.Estimated, &rest.USD
	}
	return usage, rest != ledger.Spend{}
}

func (s *State) forfeitAdvance() {
	if usage, open := s.unaccounted(); open {
		s.count(s.advancedAt, usage)
	}
	s.Advanced = Advance{}
}
