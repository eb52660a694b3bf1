// Package markdown parses Markdown that anyone may have written, in bounded time.
package markdown

import (
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	goldtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/surehand-dev/surehand/runner/text"
)

const (
	// MaxBytes is room for GitHub's 65,536 characters.
	MaxBytes = 4 << 16
	// maxDepth bounds quotes and lists within each other, since every line is tried against each level.
	maxDepth = 32
	// maxMisses bounds the marks in one paragraph that open nothing, since each may cost a search to its end.
	maxMisses = 500
	unread    = "unread"
)

// Parse reads blocks, code spans, HTML, and what the extra parsers take. Emphasis hides nothing, so it stays text.
func Parse(source []byte, blocks []parser.BlockParser, inlines []parser.InlineParser) ast.Node {
	blockParsers := parser.DefaultBlockParsers()
	for _, extra := range blocks {
		blockParsers = append(blockParsers, util.Prioritized(extra, 999)) // just before the paragraph's
	}
	for i, p := range blockParsers {
		blockParsers[i].Value = shallow{p.Value.(parser.BlockParser)}
	}
	var inlineParsers []util.PrioritizedValue
	misses := map[ast.Node]int{}
	for i, p := range append(inlines, parser.NewCodeSpanParser(), parser.NewRawHTMLParser()) {
		inlineParsers = append(inlineParsers, util.Prioritized(impatient{p, misses}, i))
	}
	return parser.NewParser(
		parser.WithBlockParsers(blockParsers...),
		parser.WithInlineParsers(inlineParsers...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
	).Parse(goldtext.NewReader(source))
}

// Unread reports whether node is the rest of a paragraph that had too many stray marks. Such a node is raw HTML.
func Unread(node ast.Node) bool {
	_, is := node.AttributeString(unread)
	return is
}

// shallow opens nothing but a paragraph or a list's item past maxDepth.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, reader goldtext.Reader, context parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	if depth > maxDepth && s.Trigger() != nil && parent.Kind() != ast.KindList {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, context)
}

// impatient gives up on a paragraph after maxMisses.
type impatient struct {
	parser.InlineParser
	misses map[ast.Node]int
}

func (p impatient) Parse(parent ast.Node, block goldtext.Reader, context parser.Context) ast.Node {
	if p.misses[parent] < maxMisses {
		node := p.InlineParser.Parse(parent, block, context)
		if node == nil || node.Kind() == ast.KindText {
			p.misses[parent]++
		}
		return node
	}
	rest := ast.NewRawHTML()
	rest.SetAttributeString(unread, true)
	for line, segment := block.PeekLine(); line != nil; line, segment = block.PeekLine() {
		rest.Segments.Append(segment)
		block.AdvanceLine()
	}
	return rest
}

func (p impatient) CloseBlock(parent ast.Node, block goldtext.Reader, context parser.Context) {
	if closer, ok := p.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, block, context)
	}
}

// Visible drops the characters that a reader cannot see: controls, zero-width, direction and tag characters, variation
// selectors and fillers. Those stay that spell an emoji or a word.
func Visible(s string) string {
	return text.MapExceptSpelling(func(r rune) rune {
		switch {
		case r == '\n', r == '\t', r >= ' ' && r <= '~':
			return r
		case unicode.In(r, unicode.Zl, unicode.Zp):
			return '\n'
		case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
			return -1
		}
		return r
	}, s)
}

// Lines gives s Unix line endings, and drops a byte order mark.
func Lines(s string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(s, "\uFEFF"))
}
