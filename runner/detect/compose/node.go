package compose

import (
	"maps"
	"strings"

	"github.com/surehand-dev/surehand/runner/detect/yamltree"
)

// node is a part of a Compose file.
type node struct {
	text   string
	isText bool
	list   []node
	keys   map[string]node
	// replaces is set by the tags !reset and !override.
	replaces bool
}

func parse(text string) (whole node, err error) {
	documents, err := yamltree.Parse(text)
	for _, document := range documents {
		whole = nodeOf(document).over(whole, "")
	}
	return whole, err
}

func nodeOf(parsed yamltree.Node) node {
	n := node{replaces: parsed.Tag == "!reset" || parsed.Tag == "!override"}
	switch {
	case parsed.Tag == "!reset" || parsed.Kind == yamltree.Null:
	case parsed.Kind == yamltree.Mapping:
		n.keys = map[string]node{}
		for i, key := range parsed.Keys {
			n.keys[key] = nodeOf(parsed.Items[i])
		}
	case parsed.Kind == yamltree.List:
		for _, item := range parsed.Items {
			n.list = append(n.list, nodeOf(item))
		}
	default:
		n.text, n.isText = parsed.Text, true
	}
	return n
}

// over lays a later file's value over an earlier one's, as Compose does. It goes no deeper than the keys that are used.
func (n node) over(lower node, place string) node {
	key := place[strings.LastIndex(place, "/")+1:]
	depth := strings.Count(place, "/")
	if depth == 3 && (key == "environment" || key == "depends_on") {
		n, lower = n.asKeys(), lower.asKeys()
	}
	switch {
	case n.replaces || depth > 3 || depth == 1 && key != "services":
		return n
	case n.keys != nil:
		merged := map[string]node{}
		maps.Copy(merged, lower.keys)
		for name, value := range n.keys {
			merged[name] = value.over(lower.keys[name], place+"/"+name)
		}
		return node{keys: merged}
	case n.list != nil && (key == "ports" || key == "volumes" || key == "env_file"):
		return node{list: append(append([]node{}, lower.list...), n.list...)}
	case n.list == nil && !n.isText:
		return lower
	}
	return n
}

// asKeys reads a list of NAME=VALUE or of names as the mapping that it stands for.
func (n node) asKeys() node {
	if n.list == nil {
		return n
	}
	keys := map[string]node{}
	for _, item := range n.list {
		name, value, hasValue := strings.Cut(item.text, "=")
		keys[name] = node{text: value, isText: hasValue}
	}
	return node{keys: keys, replaces: n.replaces}
}

// items takes a single value as a list of one.
func (n node) items() []node {
	if n.isText {
		return []node{n}
	}
	return n.list
}
