package foreign

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/surehand-dev/surehand/runner/text"
	"github.com/surehand-dev/surehand/workflows/internal/command/markdown"
)

// maxDepth bounds open elements. What lies deeper is left out.
const maxDepth = 100

var (
	// unseenElements hide what lies between their tags. One that is never closed was only named in a sentence.
	unseenElements = []string{"template", "noscript", "svg", "math", "rp", "video"}
	// selfEnding elements need no end tag before the next of their kind.
	selfEnding    = []string{"p", "li", "dt", "dd", "td", "th", "tr", "option"}
	emptyElements = []string{"br", "hr", "img", "input", "source", "wbr", "col", "meta", "link", "area", "base", "embed", "track"}
	blockElements = []string{"p", "div", "pre", "hr", "blockquote", "table", "details", "summary", "dl", "h1", "h2", "h3", "h4", "h5", "h6"}
	footnoteMark  = text.Pattern(`\[\^([^\[\]\s]+)\]`)
	language      = text.Pattern(`^language-([a-z0-9+#]{1,12})$`)
)

type element struct {
	name   string
	hidden bool
	// indent starts each line within it. next is the number of an ordered list's next item.
	indent string
	next   int
	// address is a link's, which shows only if the page has got more words than seenBefore by its end.
	address    string
	seenBefore int
}

// page turns HTML into plain Markdown: words, code, lists, quotes and headings, and of the attributes only addresses.
type page struct {
	out  strings.Builder
	open []element
	// seen counts the runs of words so far, and last is the latest.
	seen int
	last string
	// breaks and marker are owed before the next word.
	breaks int
	marker string
	// code gathers an open pre or code element, which is at codeDepth.
	code      strings.Builder
	codeDepth int
	language  string
	names     names
}

// shown returns what a reader sees of Markdown. A footnote shows only if the rest refers to it.
func shown(text string) string {
	seen, cited := read(render(text, nil)), map[string]bool{}
	for _, match := range footnoteMark().FindAllStringSubmatch(seen, -1) {
		cited[strings.ToLower(match[1])] = true
	}
	if len(cited) == 0 {
		return seen
	}
	return read(render(text, cited))
}

// closedTags finds the start tags that have an end tag of their own, by their places among the tokens.
func closedTags(source string) map[int]bool {
	closed, open := map[int]bool{}, map[string][]int{}
	tokens := html.NewTokenizer(strings.NewReader(source))
	for place := 0; tokens.Next() != html.ErrorToken; place++ {
		token := tokens.Token()
		switch starts := open[token.Data]; {
		case token.Type == html.StartTagToken:
			open[token.Data] = append(starts, place)
		case token.Type == html.EndTagToken && len(starts) > 0:
			closed[starts[len(starts)-1]], open[token.Data] = true, starts[:len(starts)-1]
		}
		tokens.NextIsNotRawText()
	}
	return closed
}

func read(source string) string {
	p, closed := &page{open: []element{{}}}, closedTags(source)
	tokens := html.NewTokenizer(strings.NewReader(source))
	for place := 0; tokens.Next() != html.ErrorToken && len(p.open) <= maxDepth; place++ {
		written := string(tokens.Raw()) // Token changes its letter case
		switch token := tokens.Token(); token.Type {
		case html.StartTagToken, html.SelfClosingTagToken:
			tokens.NextIsNotRawText() // or a <noscript> in a sentence would turn all later HTML into text
			p.start(token, markdown.Visible(written), closed[place])
		case html.EndTagToken:
			p.end(token.Data)
		case html.CommentToken:
			p.names.follow(p.seen)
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

func (p *page) start(tag html.Token, written string, closed bool) {
	if p.top().name == tag.Data && slices.Contains(selfEnding, tag.Data) {
		p.closeTo(len(p.open) - 1)
	}
	e := element{name: tag.Data, indent: p.top().indent, hidden: slices.Contains(unseenElements, tag.Data)}
	for _, a := range tag.Attr {
		style := strings.ToLower(strings.Join(strings.Fields(a.Val), ""))
		switch {
		case a.Key == "hidden", a.Key == "style" && (strings.Contains(style, "display:none") || strings.Contains(style, "visibility:hidden")):
			e.hidden = true
		case a.Key == "start":
			e.next, _ = strconv.Atoi(text.Head(a.Val, 9))
		case a.Key == "href" && e.name == "a", a.Key == "src" && (e.name == "img" || e.name == "video"):
			e.address, e.seenBefore = address(a.Val), p.seen
		case a.Key == "class" && e.name == "code" && language().MatchString(a.Val):
			p.language = strings.TrimPrefix(a.Val, "language-")
		}
	}
	if e.name == "video" && e.address != "" {
		p.text("[video] (" + e.address + ")")
	}
	e.hidden = p.top().hidden || e.hidden && closed
	if !e.hidden && !closed && p.names.keeps(e.name, written, p.seen) {
		p.text(written)
		p.names.follow(p.seen)
		return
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
		p.text("[image]")
		p.showAddress(*e)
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
		if e.name == "a" {
			p.showAddress(e)
		}
		p.open = p.open[:len(p.open)-1]
		if len(p.open) == p.codeDepth {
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
	case name == "li", name == "tr", name == "dt", name == "dd":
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

// showAddress leaves out that of a link with nothing to click on, and one that is the link's own text.
func (p *page) showAddress(e element) {
	if e.address != "" && p.seen > e.seenBefore && p.last != strings.TrimPrefix(e.address, "mailto:") {
		p.text(" (" + e.address + ")")
	}
}

// address returns nothing for a scheme to which GitHub makes no link.
func address(value string) string {
	value = strings.Join(strings.Fields(markdown.Visible(value)), "%20")
	scheme, _, found := strings.Cut(strings.ToLower(value), ":")
	if found && !strings.ContainsAny(scheme, "/?#") && !slices.Contains([]string{"http", "https", "mailto"}, scheme) {
		return ""
	}
	return value
}

func (p *page) text(s string) {
	if !p.top().hidden && strings.TrimSpace(s) != "" {
		p.seen, p.last = p.seen+1, s
	}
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
