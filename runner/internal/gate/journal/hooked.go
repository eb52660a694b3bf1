package journal

import "github.com/surehand-dev/surehand/ledger"

// RecentEntries is how much of a session a hook reads. Bookmark keeps all that it needs within that.
const RecentEntries = 64

// HookNote is a note in the session of another program's agent. Read passes over what it adds to Note.
type HookNote struct {
	Note
	// Repeated means that Spec is no new prompt.
	Repeated bool `json:"repeated,omitempty"`
	// These go with a Message, which has one call. Dir is the folder that it was made in.
	Verdict string `json:"verdict,omitempty"`
	Dir     string `json:"dir,omitempty"`
	Cut     bool   `json:"cut,omitempty"`
}

// NoteHook adds a note.
func (j *Journal) NoteHook(note HookNote) { add(j, noteKind, 0, note) }

// HookNotes has one element for each entry, which is empty for an effect's.
func HookNotes(entries []ledger.Entry) ([]HookNote, error) {
	notes := make([]HookNote, len(entries))
	for i, entry := range entries {
		if entry.Effect != 0 {
			continue
		}
		var err error
		notes[i], err = readNote[HookNote](entry)
		if err != nil {
			return nil, err
		}
	}
	return notes, nil
}

// Session is a Journal that knows only the prompt, the controls' state and the number of calls.
type Session struct {
	*Journal
	// age counts the stored entries from the latest Spec on.
	age int
}

// LoadSession takes a task that was acquired with its last RecentEntries.
func LoadSession(task *ledger.Task) (Session, error) {
	calls := task.Effects()
	s := Session{Journal: &Journal{State: &State{Task: task.ID(), Effects: make([]Effect, calls, calls+1)}, task: task}}
	if calls > 0 {
		s.Effects[calls-1].State = ledger.Done // a hook leaves none open
	}
	notes, err := HookNotes(task.Entries())
	for _, note := range notes {
		s.age++
		if note.Spec != nil {
			s.Spec, s.age = *note.Spec, 1
		}
		if note.Controls != nil {
			s.Controls = *note.Controls
		}
	}
	return s, err
}

// Bookmark comes last before Commit. It repeats the prompt and the controls' state if the next hook might miss them.
func (s Session) Bookmark() {
	if s.age+len(s.pending) > RecentEntries {
		s.NoteHook(HookNote{Note: Note{Spec: &Spec{Harness: s.Spec.Harness, Brief: s.Spec.Brief}, Controls: &s.Controls}, Repeated: true})
	}
}
