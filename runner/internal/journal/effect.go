package journal

import (
	"errors"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/result"
)

// Step is the data of one of an effect's entries.
type Step struct {
	// ReadOnly is set when the effect is intended.
	ReadOnly bool `json:"read_only,omitempty"`
	// Answer is what the model is told.
	Answer *Answer `json:"answer,omitempty"`
}

// Answer is a tool's result.
type Answer struct {
	Text   string `json:"text"`
	Failed bool   `json:"failed,omitempty"`
}

// Effect is one tool call and what has become of it.
type Effect struct {
	ID       string
	Number   int
	State    ledger.Kind
	Call     model.Call
	ReadOnly bool
	Started  bool
	Answer   *Answer
}

// applyStep ties a new effect to the first call that has no result, so that no provider's id is needed.
func (s *State) applyStep(entry ledger.Entry, step Step) error {
	if entry.Kind == ledger.Intended && len(s.Unanswered) > 0 {
		s.Effects = append(s.Effects, Effect{ID: ledger.EffectID(s.Task, entry.Effect), Number: entry.Effect,
			Call: s.Unanswered[0], ReadOnly: step.ReadOnly})
	}
	if entry.Effect < 0 || entry.Effect > len(s.Effects) {
		return errors.New("an effect belongs to no tool call")
	}
	effect := &s.Effects[entry.Effect-1]
	effect.State = entry.Kind
	effect.Started = effect.Started || entry.Kind == ledger.Started
	if step.Answer != nil && len(s.Unanswered) > 0 {
		effect.Answer, s.Unanswered = step.Answer, s.Unanswered[1:]
		s.Messages = append(s.Messages, model.Message{Role: model.ToolRole, Text: step.Answer.Text, Failed: step.Answer.Failed})
	}
	return nil
}

// Actions counts the effects for the report.
func (s *State) Actions() result.Actions {
	actions := result.Actions{Total: len(s.Effects)}
	for _, effect := range s.Effects {
		switch {
		case !effect.Started:
			actions.NotRun++
		case effect.ReadOnly:
			actions.Reads++
		default:
			actions.Local++
		}
	}
	return actions
}
