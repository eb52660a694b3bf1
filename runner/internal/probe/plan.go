// Package probe finds out, from a disk that survived a crash, whether an interrupted call took effect.
package probe

import (
	"context"

	"github.com/surehand-dev/surehand/runner/internal/shell"
)

// State is what looking showed.
type State string

// The states.
const (
	Landed    State = "landed"
	NotLanded State = "not_landed"
	Unclear   State = "unclear"
)

// Finding is a state and its words.
type Finding struct {
	State State
	Text  string
}

// Plan is how things stood just before a call, and what the call would change.
type Plan struct {
	Version int `json:"version"`
}

// ForCommand returns nil when looking cannot settle the command.
func ForCommand(v shell.Verdict, dir, effectID string) *Plan { return nil }

// ForFile plans for a file that is about to be replaced, in one step, by content.
func ForFile(path string, content []byte) *Plan { return nil }

// Env is the variables that the command must run with.
func (p *Plan) Env() []string { return nil }

// Settle looks at the disk.
func (p *Plan) Settle(ctx context.Context) (Finding, error) {
	return Finding{State: Unclear, Text: "nothing was recorded to compare with"}, nil
}
