package result

import (
	"cmp"
	"fmt"
	"strings"
)

// Baton is the agent's note from which anyone can carry on without the transcript. Nothing in it was verified.
type Baton struct {
	Goal     string `json:"goal,omitempty" class:"claimed,exact"`
	Done     string `json:"done,omitempty" class:"claimed,exact"`
	Next     string `json:"next,omitempty" class:"claimed,exact"`
	DeadEnds string `json:"dead_ends,omitempty" class:"claimed,exact"`
}

// Effect is a tool call that may have changed something off the machine, which no rollback undoes.
type Effect struct {
	ID     string `json:"id" class:"claimed,exact"`
	Action string `json:"action" class:"claimed"`
	// Digest is the SHA-256, in hex, of the tool's name and arguments.
	Digest string `json:"digest" class:"claimed"`
	// Unknown means that it was started, and nobody has said whether it happened.
	Unknown bool `json:"unknown,omitempty" class:"claimed"`
	// Resolved counts the answers of Landed or Retry that it has used up.
	Resolved int `json:"resolved,omitempty" class:"claimed"`
}

// Answer is what a person says to a Need.
type Answer string

// Approve and Deny answer an approval. Landed and Retry answer an unknown outcome.
const (
	Approve Answer = "approve"
	Deny    Answer = "deny"
	Landed  Answer = "landed"
	Retry   Answer = "retry"
)

// Decision is an answer to the Need with this ID and Digest. It counts once.
type Decision struct {
	ID     string `json:"id"`
	Digest string `json:"digest,omitempty"`
	Answer Answer `json:"answer"`
	By     string `json:"by,omitempty"`
}

// Memory is what is known of a task apart from its checkpoints, and so outlasts them.
type Memory struct {
	// Baton, Effects, LastEffect and Used are those of the latest Result.
	Baton      *Baton   `json:"baton,omitempty"`
	Effects    []Effect `json:"effects,omitempty"`
	LastEffect int      `json:"last_effect,omitempty"`
	Used       Used     `json:"used,omitzero"`
	// Decisions are all that were ever taken, in order.
	Decisions []Decision `json:"decisions,omitempty"`
	// Pushed are the paths that earlier legs have changed on the branch, which a later leg's base may already have.
	Pushed []string `json:"pushed,omitempty"`
}

// MaxPushed bounds Memory.Pushed. A list of that length may lack paths.
const MaxPushed = 1000

const (
	maxEffects           = 10_000
	maxEffectNumber      = 1_000_000_000
	maxEffectActionBytes = 2000
	maxIDBytes           = 200
)

// validateMemory checks what outlasts a result: the task record keeps it, and later legs act on it.
func (r *Result) validateMemory() error {
	if len(r.Effects) > maxEffects {
		return fmt.Errorf("it has more than %d remote effects", maxEffects)
	}
	if r.LastEffect < 0 || r.LastEffect > maxEffectNumber {
		return fmt.Errorf("last_effect is not between 0 and %d", maxEffectNumber)
	}
	if err := r.Baton.Check(); err != nil {
		return fmt.Errorf("the baton's %w", err)
	}
	var err error
	for _, need := range r.NeedsYou {
		if need.Digest != "" {
			err = cmp.Or(err, checkDigest("a need", need.Digest))
		}
	}
	for _, effect := range r.Effects {
		if len(effect.ID) > maxIDBytes || shellWord(effect.ID) != effect.ID {
			return fmt.Errorf("a remote effect's id is not one plain word of up to %d bytes", maxIDBytes)
		}
		if len(effect.Action) > maxEffectActionBytes {
			return fmt.Errorf("a remote effect's action is longer than %d bytes", maxEffectActionBytes)
		}
		err = cmp.Or(err, notNegative("a remote effect", effect.Resolved), checkDigest("a remote effect", effect.Digest))
	}
	return err
}

func checkDigest(owner, digest string) error {
	if len(digest) != 64 || strings.Trim(digest, "0123456789abcdef") != "" {
		return fmt.Errorf("%s's digest is not a SHA-256 in hex", owner)
	}
	return nil
}
