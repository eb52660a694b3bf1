// Package prices is the built-in table of list prices and context sizes.
package prices

import "github.com/surehand-dev/surehand/runner/config"

// Entry is what the table knows of a model. Either part may be zero.
type Entry struct {
	Price config.Price
	// Context is the longest prompt, in tokens, for which Price holds.
	Context int
}

// Lookup takes PROVIDER/NAME.
func Lookup(model string) Entry { return table[model] }

var table = map[string]Entry{}
