package foreign

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/net/html"

	"github.com/surehand-dev/surehand/workflows/internal/foreign/markdown"
)

// maxDepth bounds open elements. What lies deeper is left out.
const maxDepth = 100

var (
	unseenElements = []string{"script", "style", "template", "noscript", "svg", "math", "rp", "video", "audio", "object", "canvas", "datalist", "dialog"}
	emptyElements  = []string{"br", "hr", "img", "input", "source", "wbr", "col", "meta", "link", "area", "base", "embed", "track"}
	blockElements  = []string{"p", "div", "pre", "hr", "blockquote", "table", "details", "summary", "h1", "h2", "h3", "h4", "h5", "h6"}
	language       = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^language-([a-z0-9+#]{1,12})$`) })
)

type element struct {
	name   string
	hidden bool
	// indent starts each line within it. next is the number of an ordered list's next item.
	indent string
	next   int
}

// page turns HTML into plain Markdown: words, code, lists, quotes and headings, and no attributes.
type page struct {
	out  strings.Builder
	open []element
	// breaks and marker are owed before the next word.
	breaks int
	marker string
	// code gathers an open pre or code element, which is at codeDepth.
	code      strings.Builder
	codeDepth int
	language  string
}

// shown returns what a reader sees of Markdown.
func shown(text string) string {
	p := &page{open: []element{{}}}
	tokens := html.NewTokenizer(render(text))
	for tokens.Next() != html.ErrorToken && len(p.open) <= maxDepth {
		switch token := tokens.Token(); token.Type {
		case html.StartTagToken, html.SelfClosingTagToken:
			tokens.NextIsNotRawText() // or a <title> in a sentence would turn all later HTML into text
			p.start(token)
		case html.EndTagToken:
			p.end(token.Data)
		case html.TextToken:
			p.text(markdown.Visible(token.Data))
		}
	}
	tooDeep := len(p.open) > maxDepth
	p.closeTo(1)
	if tooDeep {
		p.words("\n[left out: HTML that is nested too deeply, and all after it]")
	}
	return strings.TrimSpace(p.out.String())
}

func (p *page) top() *element { return &p.open[len(p.open)-1] }

func (p *page) start(tag html.Token) {
	e := element{name: tag.Data, indent: p.top().indent, hidden: p.top().hidden || slices.Contains(unseenElements, tag.Data)}
	for _, a := range tag.Attr {
		style := strings.ToLower(strings.Join(strings.Fields(a.Val), ""))
		switch {
		case a.Key == "hidden", a.Key == "style" && (strings.Contains(style, "display:none") || strings.Contains(style, "visibility:hidden")):
			e.hidden = true
		case a.Key == "start":
			e.next, _ = strconv.Atoi(head(a.Val, 9))
		case a.Key == "class" && e.name == "code" && language().MatchString(a.Val):
			p.language = strings.TrimPrefix(a.Val, "language-")
		}
	}
	if !e.hidden {
		p.begin(&e)
	}
	if !slices.Contains(emptyElements, e.name) {
		p.open = append(p.open, e)
	}
}

func (p *page) begin(e *element) {
	if e.name == "br" {
		p.text("\n")
	}
	if p.codeDepth > 0 {
		return
	}
	p.separate(e.name)
	switch e.name {
	case "pre", "code":
		p.codeDepth, p.language = len(p.open), ""
	case "img":
		p.words("[image]")
	case "td", "th":
		p.words(" | ")
	case "blockquote":
		e.indent += "> "
	case "h1", "h2", "h3", "h4", "h5", "h6":
		p.words(strings.Repeat("#", int(e.name[1]-'0')) + " ")
	case "li":
		bullet := "- "
		if list := p.top(); list.name == "ol" {
			bullet = fmt.Sprintf("%d. ", max(list.next, 1))
			list.next = max(list.next, 1) + 1
		}
		p.marker = e.indent + bullet
		e.indent += strings.Repeat(" ", len(bullet))
	}
}

// end also closes what was left open inside the element.
func (p *page) end(name string) {
	for i, e := range slices.Backward(p.open) {
		if e.name == name && i > 0 {
			p.closeTo(i)
			return
		}
	}
}

func (p *page) closeTo(depth int) {
	for len(p.open) > depth {
		e := *p.top()
		if p.open = p.open[:len(p.open)-1]; len(p.open) == p.codeDepth {
			p.endCode(e.name == "pre")
		}
		if e.name == "li" {
			p.marker = ""
		}
		p.separate(e.name)
	}
}

func (p *page) separate(name string) {
	switch {
	case slices.Contains(blockElements, name), (name == "ul" || name == "ol") && p.top().name != "li":
		p.breaks = 2
	case name == "li", name == "tr":
		p.breaks = max(p.breaks, 1)
	}
}

func (p *page) endCode(block bool) {
	code, fence := p.code.String(), "`"
	p.code.Reset()
	p.codeDepth = 0
	if block {
		fence = "```"
	}
	for strings.Contains(code, fence) {
		fence += fence
	}
	if block {
		code = p.language + "\n" + strings.TrimSuffix(code, "\n") + "\n"
	} else if strings.Contains(code, "`") {
		code = " " + code + " "
	}
	p.words(fence + code + fence)
}

func (p *page) text(s string) {
	switch {
	case p.top().hidden:
	case p.codeDepth > 0:
		p.code.WriteString(s)
	default:
		for i, line := range strings.Split(s, "\n") {
			if i > 0 {
				p.breaks = max(p.breaks, 1)
			}
			if p.breaks == 0 || strings.TrimSpace(line) != "" {
				p.words(line)
			}
		}
	}
}

func (p *page) words(s string) {
	if s == "" {
		return
	}
	indent := p.top().indent
	if p.breaks > 0 {
		p.out.WriteString(strings.Repeat("\n", p.breaks) + cmp.Or(p.marker, indent))
		p.breaks, p.marker = 0, ""
	}
	p.out.WriteString(strings.ReplaceAll(s, "\n", "\n"+indent))
}
