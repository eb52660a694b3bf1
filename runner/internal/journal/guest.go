package journal

// GuestSave adds to the stored session of another program that is the agent.
type GuestSave struct {
	Runtime string `json:"runtime"`
	// ID is the program's own name for the session. A new one starts a new chain of deltas.
	ID string `json:"id"`
	// Delta names a file among the saves.
	Delta string `json:"delta"`
	// Knows counts the messages that the session is sure to hold. Programs write their files a little late.
	Knows int `json:"knows"`
}

// Guest is what a task's GuestSaves add up to.
type Guest struct {
	GuestSave
	Deltas []string
}

func (s *State) applyGuest(save GuestSave) {
	if save.Runtime != s.Guest.Runtime || save.ID != s.Guest.ID {
		s.Guest.Deltas = nil
	}
	s.Guest = Guest{save, append(s.Guest.Deltas, save.Delta)}
	s.Stored = append(s.Stored, save.Delta)
}
