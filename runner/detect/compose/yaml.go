package compose

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
)

// maxTokens keeps the parser quick on deeply nested input.
const maxTokens = 10_000

// node is a YAML value with its text as typed. An alias shares its anchor's node, so none multiplies the file.
type node struct {
	text   string
	isText bool
	list   []node
	keys   map[string]node
	// replaces is set by the tags !reset and !override.
	replaces bool
}

func parse(text string) (node, error) {
	tokens := lexer.Tokenize(text)
	if len(tokens) > maxTokens {
		return node{}, fmt.Errorf("it has more than %d YAML tokens", maxTokens)
	}
	file, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return node{}, fmt.Errorf("line %d: %s", syntax.GetToken().Position.Line, syntax.GetMessage())
	} else if err != nil {
		return node{}, err
	}
	var whole node
	for _, document := range file.Docs {
		if next := (anchors{}).node(document.Body); next.keys != nil {
			whole = next.over(whole, "")
		}
	}
	return whole, nil
}

type anchors map[string]node

func (a anchors) node(parsed ast.Node) (n node) {
	switch v := parsed.(type) {
	case *ast.NullNode:
	case *ast.AnchorNode:
		n = a.node(v.Value)
		a[v.Name.GetToken().Value] = n
	case *ast.AliasNode:
		n = a[v.Value.GetToken().Value]
	case *ast.TagNode:
		if v.Start.Value != "!reset" {
			n = a.node(v.Value)
		}
		n.replaces = true
	case *ast.LiteralNode:
		n.text, n.isText = v.Value.Value, true
	case *ast.SequenceNode:
		for _, item := range v.Values {
			n.list = append(n.list, a.node(item))
		}
	case ast.MapNode:
		n.keys = map[string]node{}
		for pair := v.MapRange(); pair.Next(); {
			value := a.node(pair.Value())
			if !pair.Key().IsMergeKey() {
				n.keys[pair.Key().GetToken().Value] = value
				continue
			}
			for _, merged := range append([]node{value}, value.list...) {
				for key, inherited := range merged.keys {
					if _, set := n.keys[key]; !set {
						n.keys[key] = inherited
					}
				}
			}
		}
	case ast.ScalarNode:
		n.text, n.isText = v.GetToken().Value, true
	}
	return n
}

// over lays a later file's value over an earlier one's, as Compose does. It goes no deeper than the keys that are used,
// which bounds the work on aliases of aliases.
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
