package workflow

import (
	"errors"
	"fmt"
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
	maxValues    = 40000
	maxYAMLDepth = 40
	maxKeys      = 500
)

var errTooDeep = fmt.Errorf("it is nested more than %d deep", maxYAMLDepth)

// parseYAML reads one document. It reads JSON too.
func parseYAML(text string) (value, error) {
	tokens := lexer.Tokenize(text)
	if len(tokens) > maxTokens {
		return value{}, fmt.Errorf("it has more than %d YAML tokens", maxTokens)
	}
	if nestsTooDeep(tokens) {
		return value{}, errTooDeep
	}
	file, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return value{}, fmt.Errorf("line %d is not valid YAML: %.200s", syntax.GetToken().Position.Line, syntax.GetMessage())
	} else if err != nil {
		return value{}, err
	}
	c := converter{anchors: map[string]ast.Node{}}
	for _, document := range file.Docs {
		if v := c.convert(document.Body, 0); v.kind != null || c.err != nil {
			return v, c.err
		}
	}
	return value{}, nil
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
		if brackets > maxYAMLDepth || t.Type == token.SequenceEntryType && t.Position.Column > 4*maxYAMLDepth {
			return true
		}
	}
	return false
}

// converter turns syntax into values, and keeps its first error.
type converter struct {
	anchors map[string]ast.Node
	count   int
	err     error
}

func (c *converter) convert(node ast.Node, depth int) value {
	c.count++
	switch {
	case c.err != nil:
		return value{}
	case c.count > maxValues:
		c.err = fmt.Errorf("it has more than %d values once its aliases are expanded", maxValues)
	case depth > maxYAMLDepth:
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
		return c.convert(n.Value, depth+1)
	case *ast.MappingNode:
		return c.mapping(n.Values, depth)
	case *ast.SequenceNode:
		v := value{kind: list}
		for _, item := range n.Values {
			v.items = append(v.items, c.convert(item, depth+1))
		}
		return v
	case *ast.LiteralNode:
		return textValue(n.Value.Value)
	case *ast.BoolNode:
		return boolValue(n.Value)
	case *ast.IntegerNode, *ast.FloatNode:
		return value{kind: number, text: n.GetToken().Value}
	case nil, *ast.NullNode, *ast.CommentGroupNode, *ast.DirectiveNode:
		return value{}
	}
	return textValue(strings.ToValidUTF8(node.GetToken().Value, ""))
}

func (c *converter) mapping(pairs []*ast.MappingValueNode, depth int) value {
	v := value{kind: object}
	for _, pair := range pairs {
		if len(v.keys) >= maxKeys {
			c.err = fmt.Errorf("a mapping has more than %d keys", maxKeys)
			break
		}
		if item := c.convert(pair.Value, depth+1); pair.Key.IsMergeKey() {
			v = item.plus(v)
		} else {
			v.keys, v.items = append(v.keys, c.convert(pair.Key, depth+1).text), append(v.items, item)
		}
	}
	return v
}
