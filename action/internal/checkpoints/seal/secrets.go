package seal

import (
	"slices"
	"strings"
	"unicode"
)

// Variable is a secret for sealing alone. Setting it seals every conversation.
const Variable = "SUREHAND_SEAL_KEY"

// MinSecretBytes is less than any provider's key has, and more than the usual placeholders.
const MinSecretBytes = 24

const minDistinctBytes = 10

// Secrets are those of a run job, by kind.
type Secrets struct {
	// Chosen is the value of Variable, if that is set. Models are the providers' keys, and Tools those of tools,
	// MCP servers and registries.
	Chosen, Models, Tools []string
}

// Locking returns the first kind that has a strong secret. A provider sees the conversation anyway, and a tool's
// server does not, so its secret comes last.
func (s Secrets) Locking() []string {
	for _, kind := range [][]string{s.Chosen, s.Models, s.Tools} {
		if found := onlyStrong(kind); len(found) > 0 {
			return found
		}
	}
	return nil
}

// Opening returns all that an earlier job may have locked with.
func (s Secrets) Opening() []string { return onlyStrong(slices.Concat(s.Chosen, s.Models, s.Tools)) }

func onlyStrong(secrets []string) []string {
	return slices.DeleteFunc(slices.Clone(secrets), func(secret string) bool { return !Strong(secret) })
}

// Strong tells a generated secret from a placeholder, such as "sk-1234". Anyone can try guesses on a lock, and the
// weakest one opens the conversation.
func Strong(secret string) bool {
	distinct := slices.Compact(slices.Sorted(slices.Values([]byte(secret))))
	kinds := 0
	for _, kind := range []func(rune) bool{unicode.IsLower, unicode.IsUpper, unicode.IsDigit} {
		if strings.ContainsFunc(secret, kind) {
			kinds++
		}
	}
	return len(secret) >= MinSecretBytes && len(distinct) >= minDistinctBytes && kinds >= 2
}
