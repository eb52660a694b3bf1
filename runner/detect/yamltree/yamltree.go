// Package yamltree reads YAML within limits, and keeps each scalar as it is spelled, so that 3.10 is not 3.1.
package yamltree

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

const (
	maxTokens = 40000
	// maxValues counts each use of an alias in full, so that aliases cannot multiply a file.
	maxValues = 40000
	maxDepth  = 40
	maxKeys   = 500
)

var errTooDeep = fmt.Errorf("it is nested more than %d deep", maxDepth)

// Kind says which fields of a Node are set.
type Kind int

// Bool, Number and Text have a text, a List has items, and a Mapping has an item for each key.
const (
	Null Kind = iota
	Bool
	Number
	Text
	List
	Mapping
)

// Node is a value, with its aliases and merge keys expanded.
type Node struct {
	Kind      Kind
	Text, Tag string
	Keys      []string
	Items     []Node
}

// Parse returns the documents that are not empty. It reads JSON too.
func Parse(text string) (documents []Node, err error) {
	tokens := lexer.Tokenize(text)
	if len(tokens) > maxTokens {
		return nil, fmt.Errorf("it has more than %d YAML tokens", maxTokens)
	}
	if nestsTooDeep(tokens) {
		return nil, errTooDeep
	}
	file, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return nil, fmt.Errorf("line %d is not valid YAML: %.200s", syntax.GetToken().Position.Line, syntax.GetMessage())
	} else if err != nil {
		return nil, err
	}
	c := converter{anchors: map[string]ast.Node{}}
	for _, document := range file.Docs {
		if n := c.convert(document.Body, 0); n.Kind != Null {
			documents = append(documents, n)
		}
	}
	if c.err != nil {
		return nil, c.err
	}
	return documents, nil
}

// nestsTooDeep is asked before the parser, which is slow on such input.
func nestsTooDeep(tokens token.Tokens) bool {
	brackets := 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		}
		if brackets > maxDepth || t.Type == token.SequenceEntryType && t.Position.Column > 4*maxDepth {
			return true
		}
	}
	return false
}

// converter turns syntax into nodes, and stops at its first error.
type converter struct {
	anchors map[string]ast.Node
	count   int
	err     error
}

func (c *converter) convert(node ast.Node, depth int) Node {
	c.count++
	switch {
	case c.err != nil:
		return Node{}
	case c.count > maxValues:
		c.err = fmt.Errorf("it has more than %d values once its aliases are expanded", maxValues)
	case depth > maxDepth:
		c.err = errTooDeep
	}
	switch n := node.(type) {
	case *ast.AnchorNode:
		c.anchors[n.Name.String()] = n.Value
		return c.convert(n.Value, depth+1)
	case *ast.AliasNode:
		target, defined := c.anchors[n.Value.String()]
		if !defined {
			c.err = fmt.Errorf("the alias %.80q has no anchor", n.Value.String())
		}
		return c.convert(target, depth+1)
	case *ast.TagNode:
		tagged := c.convert(n.Value, depth+1)
		tagged.Tag = n.Start.Value
		return tagged
	case *ast.MappingNode:
		return c.mapping(n.Values, depth)
	case *ast.SequenceNode:
		list := Node{Kind: List}
		for _, item := range n.Values {
			list.Items = append(list.Items, c.convert(item, depth+1))
		}
		return list
	case *ast.LiteralNode:
		return Node{Kind: Text, Text: n.Value.Value}
	case *ast.BoolNode:
		return Node{Kind: Bool, Text: n.GetToken().Value}
	case *ast.IntegerNode, *ast.FloatNode:
		return Node{Kind: Number, Text: n.GetToken().Value}
	case nil, *ast.NullNode, *ast.CommentGroupNode, *ast.DirectiveNode:
		return Node{}
	}
	return Node{Kind: Text, Text: strings.ToValidUTF8(node.GetToken().Value, "")}
}

// mapping lets its own keys win over those that it merges in, and an earlier merge over a later one.
func (c *converter) mapping(pairs []*ast.MappingValueNode, depth int) Node {
	m := Node{Kind: Mapping}
	add := func(key string, item Node) {
		if len(m.Keys) >= maxKeys {
			c.err = fmt.Errorf("a mapping has more than %d keys", maxKeys)
		} else if !slices.Contains(m.Keys, key) {
			m.Keys, m.Items = append(m.Keys, key), append(m.Items, item)
		}
	}
	var merged []Node
	for _, pair := range pairs {
		switch item := c.convert(pair.Value, depth+1); {
		case !pair.Key.IsMergeKey():
			add(c.convert(pair.Key, depth+1).Text, item)
		case item.Kind == List:
			merged = append(merged, item.Items...)
		default:
			merged = append(merged, item)
		}
	}
	for _, other := range merged {
		for i, key := range other.Keys {
			add(key, other.Items[i])
		}
	}
	return m
}
