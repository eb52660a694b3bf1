package journal

import (
	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/runner/task"
)

var stateAfter = map[result.Answer]ledger.Kind{
	result.Approve: ledger.Approved, result.Deny: ledger.Denied, result.Landed: ledger.Landed, result.Retry: ledger.Retry,
}

// Decide records a person's answer about the raised need, or else the open effect.
func (j *Journal) Decide(answer result.Answer, by string) {
	if len(j.raised) > 0 {
		j.Note(Note{Decided: new(task.Decide(j.raised[0], answer, by))})
		return
	}
	effect := j.Open()
	if effect.State == ledger.Started {
		j.Step(effect.Number, ledger.Unknown, Step{Why: effect.Why})
	}
	j.Step(effect.Number, stateAfter[answer], Step{By: by})
}

// Inherit starts a conversation from what is remembered of earlier ones, with the answers given since.
func (j *Journal) Inherit(memory result.Memory) {
	inherited := result.Memory{Baton: memory.Baton, LastEffect: memory.LastEffect, Used: memory.Used}
	if len(j.Legs) > 1 {
		inherited.Used = j.Inherited.Used // memory's includes this ledger's own legs
	}
	for _, effect := range memory.Effects {
		if effect.Unknown {
			decision, decided := task.Unused(memory.Decisions, result.Need{ID: effect.ID, Kind: result.NeedsOutcome, Digest: effect.Digest}, effect.Resolved)
			if decision.Answer == result.Retry {
				continue
			}
			effect.Unknown = !decided
		}
		inherited.Effects = append(inherited.Effects, effect)
	}
	j.Note(Note{Inherited: &inherited})
}
