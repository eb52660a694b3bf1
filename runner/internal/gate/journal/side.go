package journal

import (
	"cmp"
	"slices"

	"github.com/surehand-dev/surehand/runner/internal/model"
)

// SideCall is a call that a side conversation is about to make. It changes nothing that lasts, so a crash needs no answer to it.
type SideCall struct {
	Role     string `json:"role"`
	Action   string `json:"action"`
	ReadOnly bool   `json:"read_only,omitempty"`
}

// Side starts a conversation beside the task's own, such as a reviewer's. Its calls and its spend go in the task's
// ledger. Its messages do not: after a crash it starts again.
func (j *Journal) Side(role, system string) *Journal {
	return &Journal{State: &State{Task: j.Task, Spec: j.Spec, System: system}, Role: role, main: j}
}

// Fork is a side conversation that shares all of this one, and so its cached prefix. Each open call gets answer.
func (j *Journal) Fork(role, answer string) *Journal {
	side := j.Side(role, j.System)
	side.Messages, side.Compaction = slices.Clone(j.Messages), j.Compaction
	for range j.Unanswered {
		side.Messages = append(side.Messages, model.Message{Role: model.ToolRole, Text: answer})
	}
	return side
}

// Main is the journal of the task's own conversation.
func (j *Journal) Main() *Journal { return cmp.Or(j.main, j) }
