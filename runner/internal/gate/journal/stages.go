package journal

import (
	"slices"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/runner/task"
)

// Stages is how far the standing request has come through its preset. A new request starts them afresh.
type Stages struct {
	Intake *result.Intake `json:"intake,omitempty"`
	// RaisedIn is the leg that stopped to put intake's questions, suggestion or refusal to a person.
	RaisedIn int          `json:"raised_in,omitempty"`
	Plan     *result.Plan `json:"plan,omitempty"`
	// Guarded is why the plan needs approval. It stands even if the preset or the model then changes.
	Guarded string `json:"guarded,omitempty"`
	// Briefed means that the agent has been given the plan.
	Briefed  bool             `json:"briefed,omitempty"`
	Attempts *result.Attempts `json:"attempts,omitempty"`
	// Racing means that no attempt has been kept yet.
	Racing  bool           `json:"racing,omitempty"`
	Repairs int            `json:"repairs,omitempty"`
	Review  *result.Review `json:"review,omitempty"`
	// Reminded means that the agent has had its one reminder, and Questioned names the weakened tests that it was sent back for.
	Reminded   bool     `json:"reminded,omitempty"`
	Questioned []string `json:"questioned,omitempty"`
	// Tested and Reviewed are digests of the changes that the criteria and the reviewers last saw.
	Tested   string `json:"tested,omitempty"`
	Reviewed string `json:"reviewed,omitempty"`
	// Repairing means that the agent has been sent back with the open findings.
	Repairing bool `json:"repairing,omitempty"`
	// Retained names the memory tools for which the answer's claims have become an effect.
	Retained []string `json:"retained,omitempty"`
}

// Advance stores a change to the stages. It must replace what they point to, and not write through.
func (j *Journal) Advance(change func(*Stages)) {
	stages := j.Stages
	change(&stages)
	j.Note(Note{Stages: &stages})
}

// Raise puts needs that are about no call to a person. They stand until they are answered, or the next leg begins.
func (j *Journal) Raise(needs ...result.Need) {
	for i := range needs {
		needs[i].ID = ledger.EffectID(j.Task, j.Inherited.LastEffect+len(j.Effects)+i+1)
	}
	j.Note(Note{Raised: needs})
}

// Decided returns the answer to a raised need, from the ledger or from others. It goes by the digest, since the id moves on with the calls.
func (s *State) Decided(digest string, others []result.Decision) result.Answer {
	for _, decision := range slices.Concat(s.decided, others) {
		if decision.Digest == digest && task.Settles(decision.Answer) == result.NeedsApproval {
			return decision.Answer
		}
	}
	return ""
}

func (s *State) applyStages(note Note) {
	if note.Stages != nil {
		s.Stages = *note.Stages
	}
	if note.Own != nil {
		s.Unanswered, s.OwnCall = []model.Call{*note.Own}, true
	}
	if note.Side != nil {
		s.SideCalls = append(s.SideCalls, *note.Side)
	}
	if note.LegBegan != 0 || note.Raised != nil || note.Decided != nil {
		s.raised = note.Raised
	}
	if note.Decided != nil {
		s.decided = append(s.decided, *note.Decided)
	}
	if note.Restart && len(s.Messages) > 0 {
		s.Messages, s.Saves, s.Compaction, s.Measured, s.MeasuredAt = s.Messages[:1:1], nil, Compaction{}, 0, 0
		s.last, s.Baton, s.KeepsBaton, s.Runtime, s.Stored = lastWord{}, s.Inherited.Baton, false, Runtime{}, nil
	}
}
