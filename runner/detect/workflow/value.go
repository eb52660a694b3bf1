package workflow

import (
	"slices"
	"strconv"
	"strings"

	"github.com/surehand-dev/surehand/runner/detect/yamltree"
)

// These stand, inside any text, for what only a run on GitHub would know. A shell reads each as part of a word.
const (
	openMark      = "‹"
	unknownMark   = "‹unknown›"
	secretMark    = "‹secret›"
	workspaceMark = "‹workspace›"
)

type kind int

const (
	null kind = iota
	boolean
	number
	plainText
	list
	object
)

// value is a part of a workflow file, or the result of an expression. A scalar keeps its spelling, so 3.10 is not 3.1.
type value struct {
	kind  kind
	text  string
	keys  []string
	items []value
	// open is set on an object whose missing keys are unknown rather than null.
	open bool
	// varies is set on a choice in the matrix other than a version.
	varies bool
}

// parseYAML reads a file's first document.
func parseYAML(text string) (value, error) {
	documents, err := yamltree.Parse(text)
	if len(documents) == 0 {
		return value{}, err
	}
	return valueOf(documents[0]), nil
}

func valueOf(n yamltree.Node) value {
	kinds := [...]kind{yamltree.Bool: boolean, yamltree.Number: number, yamltree.Text: plainText, yamltree.List: list, yamltree.Mapping: object}
	v := value{kind: kinds[n.Kind], text: n.Text, keys: n.Keys}
	if v.kind == boolean {
		v.text = strings.ToLower(v.text)
	}
	for _, item := range n.Items {
		v.items = append(v.items, valueOf(item))
	}
	return v
}

var unknown = textValue(unknownMark)

func textValue(text string) value { return value{kind: plainText, text: text} }

func boolValue(b bool) value { return value{kind: boolean, text: strconv.FormatBool(b)} }

// texts makes an object of names and texts, given in turn.
func texts(pairs ...string) value {
	v := value{kind: object}
	for pair := range slices.Chunk(pairs, 2) {
		v.keys, v.items = append(v.keys, pair[0]), append(v.items, textValue(pair[1]))
	}
	return v
}

func isKnown(text string) bool {
	return !strings.Contains(text, unknownMark) && !strings.Contains(text, secretMark)
}

func (v value) known() bool { return isKnown(v.text) }

func (v value) index(key string) int {
	return slices.IndexFunc(v.keys, func(k string) bool { return strings.EqualFold(k, key) })
}

func (v value) has(key string) bool { return v.index(key) >= 0 }

// get ignores letter case, as GitHub does. Any part of what is not known is not known either.
func (v value) get(key string) value {
	switch i := v.index(key); {
	case i >= 0:
		return v.items[i]
	case !v.known():
		return v
	case v.open:
		return unknown
	}
	return value{}
}

// with returns a copy of an object in which key is set.
func (v value) with(key string, item value) value {
	i := v.index(key)
	if i < 0 {
		return value{kind: object, open: v.open, keys: append(slices.Clip(v.keys), key), items: append(slices.Clip(v.items), item)}
	}
	v.items = slices.Clone(v.items)
	v.items[i] = item
	return v
}

// plus returns an object with the keys of both, where other's win.
func (v value) plus(other value) value {
	for i, key := range other.keys {
		v = v.with(key, other.items[i])
	}
	return v
}

// scalars lists the texts in a value, at any depth.
func (v value) scalars() (all []string) {
	if v.text != "" {
		return []string{v.text}
	}
	for _, item := range v.items {
		all = append(all, item.scalars()...)
	}
	return all
}

// choices lists the texts in an object that vary.
func (v value) choices() (all []string) {
	for _, item := range v.items {
		if item.varies {
			all = append(all, item.scalars()...)
		}
	}
	return all
}

func (v value) String() string { return strings.Join(v.scalars(), " ") }

func (v value) truthy() bool {
	switch v.kind {
	case boolean:
		return v.text == "true"
	case number:
		return v.number() != 0
	}
	return v.text != "" || v.kind >= list
}
