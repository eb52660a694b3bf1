// Package journal is the runner's view of the ledger. All that a task knows, its conversation included, is added up
// from its entries, by the same code while it runs and when it is read back.
package journal

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/internal/model"
)

// Journal is a task's State and the means to add to it. What is added counts at once, and lasts after Commit.
type Journal struct {
	*State
	// OnCommit is called whenever State and the ledger agree anew.
	OnCommit func(committed []ledger.Entry)

	// Role and main are set for a side conversation, which has no task.
	Role string
	main *Journal

	task    *ledger.Task
	pending []ledger.Entry
	err     error
}

// Load reads the task so far.
func Load(task *ledger.Task) (*Journal, error) {
	state, err := Read(task.ID(), task.Entries())
	return &Journal{State: state, task: task}, err
}

// Note adds a note.
func (j *Journal) Note(note Note) {
	data, err := json.Marshal(note)
	j.add(ledger.Entry{Kind: noteKind, Data: data}, err)
	j.passOnUsage(note)
}

// Tell adds a message to the model.
func (j *Journal) Tell(text string) {
	j.Note(Note{Message: &model.Message{Role: model.User, Text: text}})
}

// Intend makes an effect of the first unanswered call.
func (j *Journal) Intend(step Step) *Effect {
	j.Step(len(j.Effects)+1, ledger.Intended, step)
	return j.Open()
}

// Step takes an effect to a new state.
func (j *Journal) Step(effect int, state ledger.Kind, step Step) {
	data, err := json.Marshal(step)
	j.add(ledger.Entry{Kind: state, Effect: effect, Data: data}, err)
	j.passOnCall(state)
}

func (j *Journal) add(entry ledger.Entry, err error) {
	entry.At = time.Now().UTC().Truncate(time.Microsecond)
	if err == nil {
		err = j.apply(entry)
	}
	j.pending, j.err = append(j.pending, entry), errors.Join(j.err, err)
}

// Commit syncs what was added, as one transaction. After a failure it fails for good, so that nothing runs unrecorded.
func (j *Journal) Commit() error {
	if j.main != nil {
		j.pending = nil
		return errors.Join(j.err, j.main.Commit())
	}
	if j.err == nil && len(j.pending) > 0 {
		j.err = j.task.Append(j.pending...)
		if j.err == nil && j.OnCommit != nil {
			j.OnCommit(j.task.Entries())
		}
	}
	j.pending = nil
	return j.err
}
