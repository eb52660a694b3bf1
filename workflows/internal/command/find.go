package command

import "strings"

// Find returns the request in a comment: what follows the trigger.
func Find(body, trigger string) (text string, found bool) {
	text, found = strings.CutPrefix(strings.TrimSpace(withPlainSpaces(body))+" ", trigger+" ")
	return strings.TrimSpace(text), found
}
