package relay

import (
	"strings"
	"time"

	"github.com/surehand-dev/surehand/workflows/internal/github/event"
	"github.com/surehand-dev/surehand/workflows/internal/record"
)

// TaskRecord says where a task's record is: in the file Path of the commit that Ref names.
type TaskRecord struct{ Task, Ref, Path string }

// RecordOfArtifact finds the task to which a run's artifact belongs.
func RecordOfArtifact(name string) (place TaskRecord, found bool) {
	rest, ours := strings.CutPrefix(name, "surehand-")
	if id, _, _ := strings.Cut(rest, "-"); ours && record.IsID(id) {
		return TaskRecord{Task: id, Ref: record.Ref(id), Path: record.FileName}, true
	}
	return TaskRecord{}, false
}

// Revival says how to carry on with a task whose run died, or met a provider's limit.
type Revival struct {
	// Task is the workflow's task input. However often it is dispatched, it starts one leg.
	Task string
	// Earlier counts the revivals since a person last asked for a leg.
	Earlier int
	// NotBefore is when the provider's limit ends, if there was one.
	NotBefore time.Time
}

// Revival reads the record's content. It returns nil unless this run, which has ended, is the task's latest and left
// it to be carried on with no answer from anyone.
func (t TaskRecord) Revival(content []byte, runID int64) (*Revival, error) {
	task, err := record.Decode(t.Task, content)
	if err != nil || task.Leg().RunID != runID || !task.Revivable() {
		return nil, err
	}
	reference := event.Reference{Kind: event.DeadRun, ID: runID, Task: task.ID}
	return &Revival{Task: reference.String(), Earlier: task.Legs.Revivals(), NotBefore: task.Leg().ResumeAt}, nil
}
