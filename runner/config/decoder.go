package config

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

// decoder turns YAML nodes into Go values. It keeps the first error, and where each key stands in the file.
type decoder struct {
	name    string
	err     error
	places  map[string]*token.Position
	anchors map[string]ast.Node
	// expanded counts the text decoded so far, which aliases can multiply.
	expanded int
}

// value is a node with its key, such as models[0].context. The node of a blank value is nil.
type value struct {
	key  string
	node ast.Node
}

type entry struct {
	name  string
	at    *token.Position
	value value
}

// fields maps the keys of a mapping to what stores their values.
type fields map[string]func(value)

func item(key string, i int) string { return fmt.Sprintf("%s[%d]", key, i) }

func (d *decoder) fail(v value, cause, fix string) { d.failAt(d.places[v.key], v.key, cause, fix) }

func (d *decoder) failAt(at *token.Position, key, cause, fix string) {
	if d.err == nil {
		at = cmp.Or(at, &token.Position{Line: 1, Column: 1})
		d.err = fmt.Errorf("%s:%d:%d: %w", d.name, at.Line, at.Column, (&problem{key, cause, fix}).err())
	}
}

// placeOf finds a key, or what should have held it if it is missing.
func (d *decoder) placeOf(key string) *token.Position {
	for d.places[key] == nil && strings.Contains(key, ".") {
		key = key[:strings.LastIndex(key, ".")]
	}
	return d.places[key]
}

// resolve follows anchors and aliases, and notes the value's place.
func (d *decoder) resolve(key string, node ast.Node) value {
	v := value{key: key}
	if node == nil {
		return v
	}
	d.places[key] = node.GetToken().Position
	switch n := node.(type) {
	case *ast.NullNode:
	case *ast.AnchorNode:
		v = d.resolve(key, n.Value)
		d.anchors[n.Name.GetToken().Value] = v.node
	case *ast.AliasNode:
		var known bool
		v.node, known = d.anchors[n.Value.GetToken().Value]
		if !known {
			d.fail(v, "YAML reads a leading * as an alias", "put the value in quotes")
		}
	case *ast.TagNode:
		d.fail(v, "YAML reads a leading ! as a tag", "put the value in quotes")
	default:
		v.node = node
	}
	return v
}

func (d *decoder) mapping(v value) (entries []entry) {
	if v.node == nil || d.err != nil {
		return nil
	}
	pairs, ok := v.node.(ast.MapNode)
	if !ok {
		d.fail(v, "expected keys with values", `write one "key: value" a line, with a space after the colon`)
		return nil
	}
	seen := map[string]int{}
	for pair := pairs.MapRange(); pair.Next(); {
		name, at := pair.Key().GetToken().Value, pair.Key().GetToken().Position
		if line, twice := seen[name]; twice {
			d.failAt(at, v.key, fmt.Sprintf("the key %.60q is already set on line %d", name, line), "keep one of the two")
		}
		seen[name] = at.Line
		entries = append(entries, entry{name, at, d.resolve(child(v.key, name), pair.Value())})
	}
	return entries
}

// child names a key inside another. The name is escaped, because keys end up in error messages.
func child(parent, name string) string {
	return strings.TrimPrefix(parent+"."+strings.Trim(fmt.Sprintf("%.100q", name), `"`), ".")
}

func (d *decoder) assign(entries []entry, known fields) {
	for _, e := range entries {
		store, ok := known[e.name]
		if !ok {
			d.failAt(e.at, e.value.key, "unknown key", suggest(e.name, slices.Sorted(maps.Keys(known))))
		} else if e.value.node != nil {
			store(e.value)
		}
	}
}

// list takes a single value as a list of one.
func (d *decoder) list(v value) (items []value) {
	sequence, ok := v.node.(*ast.SequenceNode)
	if !ok {
		return []value{d.resolve(item(v.key, 0), v.node)}
	}
	for i, node := range sequence.Values {
		items = append(items, d.resolve(item(v.key, i), node))
	}
	return items
}

// scalar returns a value as it was typed, so that true stays a command and 1.20 keeps its zero.
func (d *decoder) scalar(v value) (text string) {
	switch n := v.node.(type) {
	case nil:
	case *ast.LiteralNode:
		text = n.Value.Value
	case ast.ScalarNode:
		text = n.GetToken().Value
	case *ast.SequenceNode:
		d.fail(v, "expected one value, found a list", "join commands with &&, and quote a value that starts with [")
	default:
		// Inside {}, the library splits at any colon, as in {read: [example.com:8443]}.
		d.fail(v, "expected one value, found keys", `quote a value that holds a colon, as in "example.com:8443", or starts with {`)
	}
	d.expanded += len(text)
	if d.expanded > 2*maxFileBytes {
		d.fail(v, fmt.Sprintf("aliases expand the file past %d KiB", 2*maxFileBytes>>10), "use fewer of them")
	}
	return text
}

func (d *decoder) text(v value) string { return strings.TrimSpace(d.scalar(v)) }

func (d *decoder) boolean(v value) bool {
	text := strings.ToLower(d.text(v))
	yes := slices.Contains([]string{"true", "yes", "on"}, text)
	if !yes && !slices.Contains([]string{"false", "no", "off"}, text) {
		d.fail(v, fmt.Sprintf("%.60q is not an answer", text), "write true or false")
	}
	return yes
}

func (d *decoder) number(v value) float64 {
	text := d.text(v)
	n, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil || math.IsNaN(n) || math.IsInf(n, 0):
		d.fail(v, fmt.Sprintf("%.60q is not a number", text), "write digits without a unit, such as 5 or 2.5")
	case n <= 0:
		d.fail(v, fmt.Sprintf("%g is not above zero", n), "raise it, or remove the key to get the default")
	}
	return n
}

func (d *decoder) whole(v value) int {
	n := d.number(v)
	if n != math.Trunc(n) || n > math.MaxInt32 {
		d.fail(v, fmt.Sprintf("expected a whole number up to %d, found %g", math.MaxInt32, n), "")
		return 0
	}
	return int(n)
}
