package journal

// RuntimeSave adds to the stored session of another program that is the agent.
type RuntimeSave struct {
	Runtime string `json:"runtime"`
	// ID is the program's own name for the session. A new one starts a new chain of deltas.
	ID string `json:"id"`
	// Delta names a file among the saves.
	Delta string `json:"delta"`
	// Knows counts the messages that the session is sure to hold. Programs write their files a little late.
	Knows int `json:"knows"`
}

// Runtime is what a task's RuntimeSaves add up to.
type Runtime struct {
	RuntimeSave
	Deltas []string
}

func (s *State) applyRuntime(save RuntimeSave) {
	if save.Runtime != s.Runtime.Runtime || save.ID != s.Runtime.ID {
		s.Runtime.Deltas = nil
	}
	s.Runtime = Runtime{save, append(s.Runtime.Deltas, save.Delta)}
	s.Stored = append(s.Stored, save.Delta)
}
