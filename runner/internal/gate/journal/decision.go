package journal

import (
	"slices"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/result"
)

var stateAfter = map[result.Answer]ledger.Kind{
	result.Approve: ledger.Approved, result.Deny: ledger.Denied, result.Landed: ledger.Landed, result.Retry: ledger.Retry,
}

// NeedKind is the kind of question that answer is for.
func NeedKind(answer result.Answer) string {
	if answer == result.Approve || answer == result.Deny {
		return "approval"
	}
	return "unknown"
}

// Decide records a person's answer about the raised need, or else the open effect.
func (j *Journal) Decide(answer result.Answer, by string) {
	if len(j.raised) > 0 {
		j.Note(Note{Decided: &result.Decision{ID: j.raised[0].ID, Digest: j.raised[0].Digest, Answer: answer, By: by}})
		return
	}
	effect := j.Open()
	if effect.State == ledger.Started {
		j.Step(effect.Number, ledger.Unknown, Step{Why: effect.Why})
	}
	j.Step(effect.Number, stateAfter[answer], Step{By: by})
}

// Unused finds the decision that answers need, past the used ones: a retry that dies again needs a new answer.
func Unused(decisions []result.Decision, need result.Need, used int) (result.Decision, bool) {
	fitting := slices.DeleteFunc(slices.Clone(decisions), func(d result.Decision) bool {
		return d.ID != need.ID || d.Digest != need.Digest || NeedKind(d.Answer) != need.Kind || stateAfter[d.Answer] == ""
	})
	if used < 0 || used >= len(fitting) {
		return result.Decision{}, false
	}
	return fitting[used], true
}

// Inherit starts a conversation from what is remembered of earlier ones, with the answers given since.
func (j *Journal) Inherit(memory result.Memory) {
	inherited := result.Memory{Baton: memory.Baton, LastEffect: memory.LastEffect, Used: memory.Used}
	if len(j.Legs) > 1 {
		inherited.Used = j.Inherited.Used // memory's includes this ledger's own legs
	}
	for _, effect := range memory.Effects {
		if effect.Unknown {
			decision, decided := Unused(memory.Decisions, result.Need{ID: effect.ID, Kind: "unknown", Digest: effect.Digest}, effect.Resolved)
			if decision.Answer == result.Retry {
				continue
			}
			effect.Unknown = !decided
		}
		inherited.Effects = append(inherited.Effects, effect)
	}
	j.Note(Note{Inherited: &inherited})
}
