package result

import (
	"cmp"
	"fmt"
	"strings"
)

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
