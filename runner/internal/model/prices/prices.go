// Package prices is the built-in table of list prices and context sizes.
package prices

import (
	"cmp"
	_ "embed"
	"fmt"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/config"
)

//go:embed table.tsv
var table string

// longSuffix marks the row for a prompt that is over the context in the model's own row.
const longSuffix = "#long"

// Entry is what the table knows of a model. Any part may be zero.
type Entry struct {
	Price config.Price
	// Context is the longest prompt, in tokens, for which Price applies. Long is the price of a longer one.
	Context int
	Long    config.Price
}

// For is the price of a request whose prompt has this many tokens.
func (e Entry) For(input int) config.Price {
	if input > e.Context {
		return cmp.Or(e.Long, e.Price)
	}
	return e.Price
}

// Lookup takes PROVIDER/NAME. A dated snapshot that has no row of its own has its model's.
func Lookup(model string) Entry {
	if entry := row(model); entry != (Entry{}) {
		entry.Long = row(model + longSuffix).Price
		return entry
	}
	for _, layout := range []string{"-20060102", "-2006-01-02"} {
		at := max(0, len(model)-len(layout))
		if _, err := time.Parse(layout, model[at:]); err == nil {
			return Lookup(model[:at])
		}
	}
	return Entry{}
}

// Dearest stands in for the price of a model that the table lacks. It has the highest of each rate among the models of
// the same maker at that provider, or else among all the provider's. It is zero if the table has none of those.
func Dearest(model string) (dearest config.Price) {
	family := strings.ToLower(model[:strings.LastIndex(model, "/")+1])
	if !strings.Contains(table, "\n"+family) {
		provider, _, _ := strings.Cut(family, "/")
		family = provider + "/"
	}
	for line := range strings.Lines(table) {
		name, columns, _ := strings.Cut(line, "\t")
		if !strings.HasPrefix(name, family) || strings.HasSuffix(name, longSuffix) {
			continue
		}
		p := parse(columns).Price
		dearest = config.Price{Input: max(dearest.Input, p.Input), Output: max(dearest.Output, p.Output),
			CacheRead: max(dearest.CacheRead, cmp.Or(p.CacheRead, p.Input)), CacheWrite: max(dearest.CacheWrite, p.CacheWrite, p.Input)}
	}
	return dearest
}

func row(model string) Entry {
	_, columns, _ := strings.Cut(table, "\n"+strings.ToLower(model)+"\t")
	return parse(columns)
}

func parse(columns string) (e Entry) {
	_, _ = fmt.Sscan(columns, &e.Context, &e.Price.Input, &e.Price.Output, &e.Price.CacheRead, &e.Price.CacheWrite) // a test reads every row
	return e
}

// Source names the table's origin and date.
func Source() string {
	line, _, _ := strings.Cut(table, "\n")
	return strings.TrimPrefix(line, "# ")
}
