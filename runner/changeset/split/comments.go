package split

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/changeset/role"
	"github.com/surehand-dev/surehand/runner/text"
)

const (
	slashComment = `//.*|/\*(?s:.*?)\*/`
	doubleQuoted = `"(?:[^"\\\n]|\\(?s:.))*"`
	singleQuoted = `'(?:[^'\\\n]|\\.)*'`
	tripleQuoted = `"""(?s:\\.|.)*?"""|'''(?s:\\.|.)*?'''`
)

// These match a language's comments and strings, so that neither is mistaken for the other.
var (
	slashTokens = text.Pattern(slashComment + "|" + tripleQuoted + "|" + doubleQuoted + "|" + singleQuoted + "|`[^`]*`")
	rustTokens  = text.Pattern(slashComment + `|\bb?r"[^"]*"|\bb?r#"(?s:.*?)"#|\bb?r##"(?s:.*?)"##|\bb?r###"(?s:.*?)"###|"(?:[^"\\]|\\(?s:.))*"|'(?:[^'\\]|\\.[^'\n]*)'`)
	hashTokens  = text.Pattern(`(?m:(?:^|[ \t])#.*)|` + tripleQuoted + "|" + doubleQuoted + "|" + singleQuoted)
	// directive matches the comments that a compiler or the system acts on.
	directive = text.Pattern(`^(?://go:|// \+build|//export |/// <reference|#!|# frozen_string_literal)`)
)

func tokensOf(name string) *regexp.Regexp {
	switch {
	case path.Ext(name) == ".rs":
		return rustTokens()
	case role.Named(name, "*.py *.pyi *.rb *.sh *.bash *.ex *.exs *.pl *.toml *.yml *.yaml *.cfg *.ini *.mk *makefile justfile dockerfile *requirements*.txt"):
		return hashTokens()
	case role.IsSource(name) && !role.Named(name, "*.lua *.bats") || role.Named(name, "*.gradle *.kts go.mod"):
		return slashTokens()
	}
	return nil
}

// withoutComments has spaces in the place of comments and of Python's docstrings.
func withoutComments(name, source string) string {
	tokens := tokensOf(name)
	if tokens == nil {
		return source
	}
	out := []byte(source)
	for _, at := range tokens.FindAllStringIndex(source, -1) {
		token := strings.TrimLeft(source[at[0]:at[1]], " \t")
		isComment := (token[0] == '/' || token[0] == '#') && !directive().MatchString(token)
		if isComment || role.Named(name, "*.py") && isDocstring(out[:at[0]], token) {
			blank(out[at[0]:at[1]])
		}
	}
	return string(out)
}

func isDocstring(before []byte, token string) bool {
	if !strings.HasPrefix(token, `"""`) && !strings.HasPrefix(token, "'''") {
		return false
	}
	const longestGap = 400
	lead := strings.TrimRight(strings.TrimSuffix(string(before[max(0, len(before)-longestGap):]), "r"), " \t")
	code := strings.TrimSpace(lead)
	return code == "" || strings.HasSuffix(lead, "\n") && strings.HasSuffix(code, ":")
}

// skeleton has spaces in the place of comments and strings, so that its brackets can be counted.
func skeleton(tokens *regexp.Regexp, source string) string {
	out := []byte(source)
	for _, at := range tokens.FindAllStringIndex(source, -1) {
		blank(out[at[0]:at[1]])
	}
	return string(out)
}

func blank(part []byte) {
	for i, b := range part {
		if b != '\n' {
			part[i] = ' '
		}
	}
}

// meantLines has each line as a compiler would see it. One that is blank or a comment is empty.
func meantLines(name, source string) []string {
	lines := bare(linesOf(withoutComments(name, source)))
	tokens := tokensOf(name)
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t")
		if tokens != nil && tokens != hashTokens() {
			lines[i] = text.Squeeze(line)
		}
	}
	return lines
}

// meaning is the same for two texts that differ only in comments and blank lines.
func meaning(name, source string) []string {
	return slices.DeleteFunc(meantLines(name, source), func(line string) bool { return line == "" })
}
