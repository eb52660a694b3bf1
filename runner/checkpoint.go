package runner

import (
	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/result"
)

// Checkpoint is a task's ledger up to some point, and the workspace at that same point.
// A later checkpoint of a leg has an earlier one's Entries and Saves as a prefix, so it can be stored as a delta.
type Checkpoint struct {
	Entries []ledger.Entry
	// Saves are files that add up to the workspace, and to another runtime's session.
	// Each one's name is the SHA-256 of its content, in hex.
	Saves []string
	// Result is the task's report, should the leg die with nothing more stored. Run does not read it.
	Result     *result.Result
	SetupHosts []string
}
