package detect

import (
	"fmt"
	"path"
	"slices"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/detect/source"
	"github.com/surehand-dev/surehand/runner/text"
)

// doubtUntested keeps a check from passing a change that it never ran.
func (b *builder) doubtUntested(tests []source.Step, main source.Language) {
	switch {
	case len(b.Doubts) > 0:
	case len(tests) == 0:
		b.Doubts = append(b.Doubts, source.Remark{Where: "the repository", Text: "no workflow or manifest has a known command that runs tests"})
	case main != "" && len(of(main, tests)) == 0:
		b.Doubts = append(b.Doubts, source.Remark{Where: "the repository",
			Text: fmt.Sprintf("the known commands would leave the main language, %s, untested", main)})
	}
}

// accept makes a command of each suite, and names them if there are several.
func (b *builder) accept(tests []source.Step) {
	var accept config.Accept
	suites, before := bySuite(tests), len(b.Origins)
	for _, suite := range suites {
		command, key := config.Command{Run: inDir(suite)}, "accept"
		if len(suites) > 1 {
			command.Name = freeName(accept, suite)
			key += "." + command.Name
		}
		accept = append(accept, command)
		changed := b.Config
		changed.Accept = accept
		if len(b.Doubts) == 0 {
			b.take(Origin{key, command.Run, suite.From}, changed)
		}
	}
	if len(b.Doubts) > 0 {
		b.Config.Accept, b.Origins = nil, b.Origins[:before]
		for _, suite := range suites {
			b.Withheld = append(b.Withheld, source.Remark{Where: suite.From, Text: inDir(suite)})
		}
	}
}

// bySuite joins the steps of one language in one folder, as a later one may need what an earlier one built.
func bySuite(tests []source.Step) (suites []source.Step) {
	for n, test := range tests {
		same := func(other source.Step) bool {
			return other.Language == test.Language && path.Clean(other.Dir) == path.Clean(test.Dir)
		}
		if slices.ContainsFunc(tests[:n], same) {
			continue
		}
		var parts config.Accept
		for _, step := range tests[n:] {
			if part := (config.Command{Run: inDir(source.Step{Run: step.Run})}); same(step) && !slices.Contains(parts, part) {
				parts = append(parts, part)
			}
		}
		test.Run = parts[0].Run
		for _, part := range parts[1:] {
			test.Run += " && " + part.Run
		}
		if compound().MatchString(test.Run) || changesShell().MatchString(test.Run) {
			test.Run = parts.String()
		}
		suites = append(suites, test)
	}
	return suites
}

var changesShell = text.Pattern(`\b(cd|export|exit) `)

// freeName is that of the suite's folder, or at the root its language's.
func freeName(taken config.Accept, suite source.Step) string {
	first := string(suite.Language)
	if path.Clean(suite.Dir) != "." {
		first = path.Base(suite.Dir)
	}
	first = asName(first)
	name := first
	for n := 2; slices.ContainsFunc(taken, func(c config.Command) bool { return c.Name == name }); n++ {
		name = fmt.Sprintf("%s-%d", first, n)
	}
	return name
}
