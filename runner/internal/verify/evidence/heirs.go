package evidence

import (
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/verify/testrun"
)

// maxComparisons bounds the search for renamed tests. Those that it does not reach are lost.
const maxComparisons = 100_000

// name is a test's id in its parts. For a.py::Sums::test_one[2], own is test_one, and group has all that comes before.
type name struct{ suite, inSuite, group, own, parameters string }

func nameOf(test testrun.Test) (n name) {
	n.suite, n.inSuite, _ = strings.Cut(test.ID, "::")
	rest := strings.TrimSuffix(test.ID, "()")
	if at := strings.Index(n.inSuite, "["); at > 0 && strings.HasSuffix(rest, "]") && !strings.Contains(n.inSuite[:at], " ") {
		n.parameters = n.inSuite[at:]
		rest = strings.TrimSuffix(rest, n.parameters)
	}
	start := 0
	for _, separator := range []string{"::", " > ", "/"} {
		// Only go test nests with a slash, and its names have no spaces.
		if at := strings.LastIndex(rest, separator); at >= start && (separator != "/" || !strings.Contains(n.inSuite, " ")) {
			start = at + len(separator)
		}
	}
	n.group, n.own = rest[:start], rest[start:]
	return n
}

// heirsOf finds, for each test that is gone, the newcomer which is the same test in another place or by another name.
// No newcomer stands for two.
func (c *Change) heirsOf(gone, newcomers []testrun.Test) map[string]testrun.Test {
	heirs, taken, left := map[string]testrun.Test{}, map[string]bool{}, maxComparisons
	pair := func(key func(name) string, same func(old, now name) bool) {
		candidates := map[string][]testrun.Test{}
		for _, test := range newcomers {
			if !taken[test.ID] {
				candidates[key(nameOf(test))] = append(candidates[key(nameOf(test))], test)
			}
		}
		for _, test := range gone {
			if _, paired := heirs[test.ID]; paired {
				continue
			}
			old := nameOf(test)
			others := candidates[key(old)]
			if at := slices.IndexFunc(others, func(other testrun.Test) bool { return same(old, nameOf(other)) }); at >= 0 {
				heirs[test.ID], taken[others[at].ID] = others[at], true
				others[at] = others[0]
				candidates[key(old)] = others[1:]
			}
		}
	}
	always := func(name, name) bool { return true }
	sameLines := func(old, now name) bool {
		left--
		return left >= 0 && (c.renamed(old.own, now.own) || old.own == now.own && len(c.before.bodies(old.own)) == 0)
	}
	pair(func(n name) string { return n.inSuite }, always)               // another file
	pair(func(n name) string { return n.group + n.own }, always)         // other parameters
	pair(func(n name) string { return n.own + n.parameters }, sameLines) // another class or parent
	if len(gone)*len(newcomers) <= 10*maxComparisons {
		pair(func(n name) string { return n.parameters }, sameLines)            // another name
		pair(func(n name) string { return n.suite }, func(old, now name) bool { // a row of a table
			left--
			return left >= 0 && old.parameters == "" && now.parameters != "" && c.tabled(old.own, now.own)
		})
	}
	return heirs
}
