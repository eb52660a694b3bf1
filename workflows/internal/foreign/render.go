package foreign

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	footnotes "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"

	"github.com/surehand-dev/surehand/workflows/internal/foreign/markdown"
)

// render returns the HTML that a browser would get, so that one reading of it finds all that is hidden.
// Footnotes are left out, as GitHub hides those to which nothing refers.
func render(text string) *bytes.Buffer {
	source := []byte(text)
	document := markdown.Parse(source, []parser.BlockParser{extension.NewFootnoteBlockParser()},
		[]parser.InlineParser{parser.NewLinkParser(), parser.NewAutoLinkParser()})
	_ = ast.Walk(document, prune) // prune returns no error
	var page bytes.Buffer
	nodes := renderer.WithNodeRenderers(util.Prioritized(html.NewRenderer(html.WithUnsafe()), 0), util.Prioritized(extension.NewFootnoteHTMLRenderer(), 1))
	_ = renderer.NewRenderer(nodes).Render(&page, source, document) // a buffer takes every write
	return &page
}

// prune drops addresses before they are rendered, since a few references can repeat a long one without bound.
func prune(node ast.Node, entering bool) (ast.WalkStatus, error) {
	switch n := node.(type) {
	case *ast.Link:
		n.Destination, n.Title = nil, nil
	case *ast.Image:
		n.Destination, n.Title = nil, nil
		n.RemoveChildren(n)
	case *footnotes.FootnoteList:
		n.RemoveChildren(n)
	}
	if last := node.LastChild(); entering && last != nil && markdown.Unread(last) {
		node.RemoveChildren(node)
		node.AppendChild(node, ast.NewString([]byte("[left out: a paragraph with too many stray brackets or backticks]")))
	}
	return ast.WalkContinue, nil
}
