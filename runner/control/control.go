// Package control lets a Go program add its own rule to the agent's work. Register one in runner.Job's Controls, and
// name it in the config with `go`. A control that is a command gets the same Event and gives the same Verdict, as JSON.
package control

import "context"

// Schema names the version of Event's and Verdict's JSON form.
const Schema = "control/v1"

// Control decides at the hooks that the config gives it. It runs in the supervisor, beside the keys, and must treat
// an event as untrusted text. Calls never overlap, and may be repeated after a crash.
type Control interface {
	// Decide must return when ctx ends. An error or a panic ends the leg, with no PASS.
	Decide(ctx context.Context, event Event) (Verdict, error)
}

// Event is what is happening.
type Event struct {
	Schema string `json:"schema"`
	// Hook is start, before_tool, after_tool or stop.
	Hook string `json:"hook"`
	Task string `json:"task"`
	// Role is empty for the agent, or else names who makes the call, such as reviewer or criterion.
	Role string `json:"role,omitempty"`
	// Tool and Arguments are set before and after a tool. Arguments is the JSON object that the model wrote, as text.
	Tool      string `json:"tool,omitempty"`
	Arguments string `json:"arguments,omitempty"`
	// Text is the request at start, the tool's result after a tool, and the agent's last message at stop.
	Text string `json:"text,omitempty"`
	// Failed means that the tool's result is an error.
	Failed bool `json:"failed,omitempty"`
	// Changed lists the paths of the change so far, and Flags the flags that are set.
	Changed []string `json:"changed"`
	Flags   []string `json:"flags"`
}

// Decision is what should happen. Among several controls the strictest wins.
type Decision string

// The decisions, from the laxest to the strictest.
const (
	Allow Decision = "allow"
	Ask   Decision = "ask"
	Block Decision = "block"
)

// Verdict is a control's answer.
type Verdict struct {
	Decision Decision `json:"decision"`
	// Reason is read by the agent, or by the person who is asked. Only Allow may go without one.
	Reason string `json:"reason,omitempty"`
	// Flags are set for the rest of the request, for other controls' `when`.
	Flags []string `json:"flags,omitempty"`
}
