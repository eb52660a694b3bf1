package workflow

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/surehand-dev/surehand/runner/text"
)

// maxVariableBytes bounds what variables that name each other can grow to.
const maxVariableBytes = 1 << 10

var (
	// bareText can stand in a command, quoted or not, in the place of a variable.
	bareText = text.Pattern(`^[\w@%+=:,./ ‹›*^!-]*$`)
	// sandboxVariable matches those that the sandbox has too.
	sandboxVariable = text.Pattern(`^(?:HOME|PATH|PWD|USER|GOPATH|PYTHONPATH|LD_LIBRARY_PATH)$`)
	secretName      = text.Pattern(`TOKEN|SECRET|PASSWORD|API_KEY`)
	// safeOutput matches the substitutions that only look around.
	safeOutput = text.Pattern("^(?:\\$\\(|`)(?:nproc|pwd|go env \\w+|go list [\\w./ -]+(?:\\| *grep [\\w./'\" -]+)*)[)`]$")
)

func parseShell(script string) ([]*syntax.Stmt, bool) {
	if len(script) > maxTextBytes {
		return nil, false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil, false
	}
	return file.Stmts, true
}

func printed(node syntax.Node) string {
	var b strings.Builder
	if syntax.NewPrinter(syntax.SingleLine(true)).Print(&b, node) != nil {
		return unknownMark
	}
	return b.String()
}

// wordsOf splits a simple command as a shell would, and expands nothing.
func wordsOf(line string) (words []string) {
	if len(line) > maxTextBytes {
		return []string{unknownMark}
	}
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(line)) {
		if err != nil {
			return append(words, unknownMark)
		}
		words = append(words, unquoted(word.Parts))
	}
	return words
}

func unquoted(parts []syntax.WordPart) string {
	var b strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			b.WriteString(p.Value)
		case *syntax.SglQuoted:
			b.WriteString(p.Value)
		case *syntax.DblQuoted:
			b.WriteString(unquoted(p.Parts))
		default:
			b.WriteString(printed(p))
		}
	}
	return b.String()
}

// filled writes a word for a shell, with the values of the variables that the workflow sets.
func (s *script) filled(parts []syntax.WordPart) string {
	var b strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			b.WriteString(p.Value)
		case *syntax.SglQuoted:
			b.WriteString(strings.ReplaceAll(printed(p), workspaceMark, "'"+workspaceMark+"'"))
		case *syntax.DblQuoted:
			b.WriteString(`"` + s.filled(p.Parts) + `"`)
		case *syntax.ParamExp:
			b.WriteString(s.variable(p))
		default:
			if written := printed(p); safeOutput().MatchString(written) {
				b.WriteString(written)
			} else {
				b.WriteString(unknownMark)
			}
		}
		if b.Len() > maxTextBytes {
			return unknownMark
		}
	}
	return b.String()
}

func (s *script) variable(p *syntax.ParamExp) string {
	written := printed(p)
	name := strings.Trim(written, "${}")
	v := s.env.plus(s.own).plus(s.local).get(name)
	switch {
	case name == "@" || name == "*":
		// A script's arguments are judged where it is called.
		return ""
	case name == "GITHUB_WORKSPACE":
		return workspaceMark
	case name == "GITHUB_ENV" || name == "GITHUB_PATH" || sandboxVariable().MatchString(name):
		return written
	case v.kind == null && secretName().MatchString(name):
		return secretMark
	case v.kind == null && !s.env.plus(s.own).has(name):
		return unknownMark
	case len(v.text) > maxVariableBytes:
		return unknownMark
	case bareText().MatchString(v.text):
		return v.text
	case s.local.has(name) || strings.Contains(v.text, openMark):
		return unknownMark
	}
	return written
}
