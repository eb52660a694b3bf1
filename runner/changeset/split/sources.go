package split

import (
	"regexp"
	"strings"

	"github.com/surehand-dev/surehand/runner/text"
)

// statementEnd finds where the statement that starts at an offset ends: after one of the stops outside all brackets,
// or before a bracket that it did not open. shape has no comments or strings.
func statementEnd(shape string, start int, stops string) int {
	depth := 0
	for i := start; i < len(shape); i++ {
		switch shape[i] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		}
		if depth < 0 {
			return i
		}
		if depth == 0 && strings.IndexByte(stops, shape[i]) >= 0 {
			return i + 1
		}
	}
	return len(shape)
}

// statements makes a section of each statement whose start matches, and is not within a comment or a string.
func statements(source string, starts *regexp.Regexp, stops string) (sections []section) {
	shape, done := skeleton(slashTokens(), source), 0
	for _, at := range starts.FindAllStringSubmatchIndex(source, -1) {
		if start := at[2]; start >= done && shape[start] != ' ' {
			done = statementEnd(shape, start, stops)
			part := section{key: text.Squeeze(source[start:at[3]]), start: start, end: len(strings.TrimRight(source[:done], " \t\r\n"))}
			if start == 0 || source[start-1] == '\n' {
				part.place = atEnd
			}
			sections = append(sections, part)
		}
	}
	return sections
}

var (
	gradleTest = text.Pattern(`(?m)(?:^|\{)[ \t]*((?:tasks\.|sourceSets\.)?(?:test|testing|check|compileTest\w+)\s*[{.]|tasks\.\w+(?:<\w+>)?[(<]\s*["']?(?:[tT]est|check)\b|tasks\[["']test|gradle\.(?:startParameter|taskGraph)|include[ (]+["']:?[\w:-]+["'])`)
	viteTest   = text.Pattern(`[\s{,](test\s*:)\s*\{`)
)

func gradleSections(source string) (sections []section) {
	for _, part := range statements(source, gradleTest(), "\n") {
		part.list = strings.HasPrefix(part.key, "include")
		sections = append(sections, part)
	}
	return sections
}

func viteSections(source string) []section { return statements(source, viteTest(), ",") }

var (
	rustTest  = text.Pattern(`(?:#\[[^\]]*\]\s*)*#\[\s*(?:cfg\(\s*(?:all\(\s*)?test\b|(?:\w+::)*(?:test|rstest|test_case)\b)[^\]]*\](?:\s*#\[[^\]]*\])*\s*`)
	rustItem  = text.Pattern(`^(?:pub(?:\([^)]*\))?\s+)?(?:async\s+|unsafe\s+)*((?:mod|fn|use|impl|struct|enum|const|static|type|trait|macro_rules!|extern)\b\s*\w*)`)
	rustOwner = text.Pattern(`(?m)^((?:[ \t]*///.*\n)*)(?:[ \t]*#\[.*\n)*([ \t]*)(?:pub(?:\([^)]*\))? )?(?:async |unsafe |const )*(impl\b[^{\n]*|(?:fn|struct|enum|trait|macro_rules!) \w+)`)
	rustIntro = text.Pattern(`\A(?:(?:[ \t]*//[^!].*|#!.*|\r?)\n)*((?://!.*\n)*)`)
)

// rustSections finds test modules and functions, and documentation that has examples.
func rustSections(source string) (sections []section) {
	shape, done := skeleton(rustTokens(), source), 0
	for _, at := range rustTest().FindAllStringIndex(shape, -1) {
		item := rustItem().FindStringSubmatch(shape[at[1]:min(len(shape), at[1]+200)])
		if at[0] < done || item == nil {
			continue
		}
		stops := ";}"
		if among(strings.Fields(item[1])[0], "use const static type") {
			stops = ";"
		}
		done = statementEnd(shape, at[1], stops)
		part := section{key: text.Squeeze(item[1]), start: at[0], end: done}
		if at[0] == 0 || source[at[0]-1] == '\n' {
			part.place = atEnd
		}
		sections = append(sections, part)
	}
	intro := rustIntro().FindStringSubmatchIndex(source)
	sections = append(sections, examples("//!", source, intro[2], intro[3], "```"))
	var parent string
	for _, at := range rustOwner().FindAllStringSubmatchIndex(source, -1) {
		if at[4] == at[5] {
			parent = source[at[6]:at[7]]
		}
		// An empty section before a test's attributes would be mistaken for the start of that test.
		if shape[at[6]] != ' ' && !rustTest().MatchString(shape[at[0]:at[6]]) {
			sections = append(sections, examples(parent+" "+source[at[6]:at[7]], source, at[2], at[3], "```"))
		}
	}
	return sections
}

// examples is a section for documentation. It is empty if there is no example, and so marks the place for one.
func examples(owner, source string, start, end int, sign string) section {
	if !strings.Contains(source[start:end], sign) {
		end = start
	}
	return section{key: "examples of " + owner, start: start, end: end, place: withOwner}
}

var (
	pythonOwner = text.Pattern(`(?m)^([ \t]*)(?:async )?(?:def|class) (\w+)`)
	docstring   = text.Pattern(`\A(?:[ \t]*(?:#.*)?\r?\n)*([ \t]*r?(?:` + tripleQuoted + `)[ \t\r]*\n?)?`)
	selfTest    = text.Pattern(`(?i)^_*(?:run_)?(?:self_?(?:test|check)|test)`)
	unindented  = text.Pattern(`\n[^\s)]`)
)

// pythonSections finds docstrings that have examples and, in a program that the check runs, the functions that test it.
func pythonSections(source string, isRun bool) (sections []section) {
	documented := func(owner string, body int) section {
		at := docstring().FindStringSubmatchIndex(source[body:])
		if at[2] < 0 {
			return examples(owner, source, body, body, ">>>")
		}
		return examples(owner, source, body+at[2], body+at[3], ">>>")
	}
	sections = append(sections, documented("", 0))
	var parent string
	shape, done := skeleton(hashTokens(), source), 0
	for _, at := range pythonOwner().FindAllStringSubmatchIndex(shape, -1) {
		if at[0] < done {
			continue
		}
		name, isTop := source[at[4]:at[5]], at[2] == at[3]
		done = statementEnd(shape, at[1], "\n")
		if isTop {
			parent = name
		}
		if isTop && isRun && selfTest().MatchString(name) {
			end := len(shape)
			if next := unindented().FindStringIndex(shape[done-1:]); next != nil {
				end = done + next[0]
			}
			sections = append(sections, section{key: name, start: at[0], end: end})
		} else if strings.HasSuffix(strings.TrimSpace(shape[at[1]:done]), ":") {
			sections = append(sections, documented(parent+"."+name, done))
		}
	}
	return sections
}
