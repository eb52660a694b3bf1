package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxBraceBytes keeps the search for {a,b} quick. In a longer word with a brace, the braces' result is unknown.
const maxBraceBytes = 2048

// fields expands words into a command's arguments. A field with a mark may stand for any number of them.
func (w *walker) fields(words []*syntax.Word) []string {
	var f splitter
	for _, word := range words {
		w.braces(word, func(parts []syntax.WordPart) {
			w.expand(&f, parts)
			f.end()
		})
	}
	return f.fields
}

// unsplit expands a word as an assignment does: with no globs, and into one value.
func (w *walker) unsplit(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	f := splitter{whole: true}
	w.expand(&f, word.Parts)
	f.end()
	return strings.Join(f.fields, " ")
}

func (w *walker) braces(word *syntax.Word, each func([]syntax.WordPart)) {
	size, braced := 0, false
	for _, part := range word.Parts {
		if literal, ok := part.(*syntax.Lit); ok {
			size, braced = size+len(literal.Value), braced || strings.Contains(literal.Value, "{")
		}
	}
	split := &syntax.Word{Parts: slices.Clone(word.Parts)}
	switch {
	case braced && size > maxBraceBytes:
		split.Parts = slices.Insert(split.Parts, 0, syntax.WordPart(&syntax.Lit{Value: anything}))
	case braced:
		syntax.SplitBraces(split)
	}
	w.alternatives(split.Parts, each)
}

func (w *walker) alternatives(parts []syntax.WordPart, each func([]syntax.WordPart)) {
	if !w.spend(8 * len(parts)) {
		return
	}
	for i, part := range parts {
		if brace, ok := part.(*syntax.BraceExp); ok && !brace.Sequence {
			for _, choice := range brace.Elems {
				w.alternatives(slices.Concat(parts[:i], choice.Parts, parts[i+1:]), each)
			}
			return
		}
	}
	each(parts)
}

func (w *walker) expand(f *splitter, parts []syntax.WordPart) {
	for i, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			w.spend(len(p.Value))
			text := p.Value
			if i == 0 || !f.started {
				text = w.tilde(f, text)
			}
			f.literal(text)
		case *syntax.SglQuoted:
			w.spend(len(p.Value))
			if p.Dollar {
				f.quoted(controlEscapes(p.Value))
			} else {
				f.quoted(p.Value)
			}
		case *syntax.DblQuoted:
			f.quoted("")
			for _, inner := range p.Parts {
				f.quoted(w.expansion(inner))
			}
		default:
			f.unquoted(w.expansion(part))
		}
	}
}

// tilde expands the start of a word, or of the value in one like of=~/file, and returns the rest.
func (w *walker) tilde(f *splitter, text string) string {
	if name, value, _ := strings.Cut(text, "="); strings.HasPrefix(value, "~") && syntax.ValidName(name) {
		f.quoted(name + "=")
		text = value
	}
	switch first, _, _ := strings.Cut(text, "/"); {
	case first == "~":
		f.quoted(w.afford(w.now.get("HOME")))
		return text[1:]
	case strings.HasPrefix(first, "~"):
		f.quoted(anything)
		return text[len(first):]
	}
	return text
}

// expansion is the value of a part, as between double quotes.
func (w *walker) expansion(part syntax.WordPart) string {
	w.depth++
	defer func() { w.depth-- }()
	if !w.spend(1) {
		return anything
	}
	value := wild // a number, a range or an extended glob
	switch p := part.(type) {
	case *syntax.Lit:
		value = unescape(p.Value, "$`\"\\")
	case *syntax.ParamExp:
		value = w.parameter(p)
	case *syntax.CmdSubst:
		value = strings.TrimRight(w.subshell(p.Stmts), "\n")
	case *syntax.ProcSubst:
		w.apart(func() string {
			w.stdin = anything
			return w.list(p.Stmts)
		})
		value = "/dev/fd/" + wild
	case *syntax.ArithmExp:
		w.scan(p.X)
	case *syntax.ExtGlob:
		if strings.ContainsAny(p.Pattern.Value, "$`") {
			w.note(Opaque, "a glob holds a substitution")
		}
	}
	return w.afford(value)
}

// scan follows the substitutions and assignments in a node whose value does not matter.
func (w *walker) scan(node syntax.Node) {
	counts := func(operand syntax.ArithmExpr) {
		if word, ok := operand.(*syntax.Word); ok {
			w.assign(word.Lit(), wild, false)
		}
	}
	syntax.Walk(node, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.CmdSubst, *syntax.ProcSubst, *syntax.ParamExp, *syntax.ExtGlob:
			w.expansion(n.(syntax.WordPart))
			return false
		case *syntax.UnaryArithm:
			if n.Op == syntax.Inc || n.Op == syntax.Dec {
				counts(n.X)
			}
		case *syntax.BinaryArithm:
			if strings.HasSuffix(n.Op.String(), "=") && !slices.Contains([]string{"==", "!=", "<=", ">="}, n.Op.String()) {
				counts(n.X)
			}
		}
		return w.spend(1)
	})
}
