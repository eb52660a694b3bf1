// Package prices is the built-in table of list prices and context sizes.
package prices

import (
	_ "embed"
	"fmt"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/config"
)

//go:embed table.tsv
var table string

// Entry is what the table knows of a model. Either part may be zero.
type Entry struct {
	Price config.Price
	// Context is the longest prompt, in tokens, for which Price holds.
	Context int
}

// Lookup takes PROVIDER/NAME. A dated snapshot that has no row of its own has its model's.
func Lookup(model string) (e Entry) {
	_, row, found := strings.Cut(table, "\n"+strings.ToLower(model)+"\t")
	if !found {
		for _, layout := range []string{"-20060102", "-2006-01-02"} {
			at := max(0, len(model)-len(layout))
			if _, err := time.Parse(layout, model[at:]); err == nil {
				return Lookup(model[:at])
			}
		}
		return e
	}
	_, _ = fmt.Sscan(row, &e.Context, &e.Price.Input, &e.Price.Output, &e.Price.CacheRead, &e.Price.CacheWrite) // a test reads every row
	return e
}

// Source names the table's origin and date.
func Source() string {
	line, _, _ := strings.Cut(table, "\n")
	return strings.TrimPrefix(line, "# ")
}
