package journal

import "github.com/surehand-dev/surehand/runner/result"

// Controls is the state of the config's controls.
type Controls struct {
	// Scope names the request and the attempt that all of this is about.
	Scope string `json:"scope,omitempty"`
	// Started means that the start hook has been passed.
	Started bool `json:"started,omitempty"`
	// Each is keyed by a control's name and a digest of its settings.
	Each  map[string]Control `json:"each,omitempty"`
	Flags []string           `json:"flags,omitempty"`
	// Edited is the digest of the change that after_edit last saw. Only hooks store it.
	Edited string `json:"edited,omitempty"`
	// Owed is what the agent is to be told before its next request.
	Owed   []string              `json:"owed,omitempty"`
	Events []result.ControlEvent `json:"events,omitempty"`
}

// Control is the state of one control.
type Control struct {
	// Objections count towards its limit, and Round counts the times that a person has renewed that.
	Objections int `json:"objections,omitempty"`
	Round      int `json:"round,omitempty"`
	// FirstCall is the number of the effect from which a budget counts.
	FirstCall int `json:"first_call,omitempty"`
	// ToldAt is the length of the conversation once its context was given.
	ToldAt int `json:"told_at,omitempty"`
	// Passed is the digest of the change that its command last succeeded on.
	Passed   string    `json:"passed,omitempty"`
	Question *Question `json:"question,omitempty"`
	// Approved is the key of its latest question that a person approved.
	Approved string `json:"approved,omitempty"`
	GaveUp   bool   `json:"gave_up,omitempty"`
	// Failed is why it failed the request.
	Failed string `json:"failed,omitempty"`
}

// Question is one that a control has for a person, about something that is no tool call.
type Question struct {
	Key    string `json:"key"`
	Action string `json:"action"`
	Why    string `json:"why"`
	// Renews means that approval starts the control's limit afresh.
	Renews bool `json:"renews,omitempty"`
}
