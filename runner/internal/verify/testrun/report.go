package testrun

import (
	"fmt"
	"strings"
	"unicode"
)

// report is what one run of one tool says.
type report struct {
	tally
	root string
	seen map[string]int
}

// test numbers those that share a name, so that none can go missing behind another.
func (r *report) test(suite, name, file string, status Status) {
	id := r.id(suite, name)
	if r.seen == nil {
		r.seen = map[string]int{}
	}
	if r.full || weight[status] == 0 {
		return
	}
	r.seen[id]++
	if r.seen[id] > 1 {
		id = fmt.Sprintf("%s #%d", id, r.seen[id])
	}
	r.add(Test{ID: id, Status: status, File: file})
}

// id has no path of this sandbox, which a test of each file in a folder may put in its name.
func (r *report) id(suite, name string) string {
	if suite != "" && name != "" {
		suite += separator
	}
	id := suite + name
	if r.root != "" {
		id = strings.ReplaceAll(strings.ReplaceAll(id, r.root+"/", ""), r.root, ".")
	}
	return r.tidy(id)
}

// namesOf has each test's name, with and without its groups, in a form that different reporters agree on.
func namesOf(known Results) map[string]bool {
	names := map[string]bool{}
	for _, test := range known.Tests {
		_, name, _ := strings.Cut(test.ID, separator)
		names[letters(name)], names[letters(lastName(name))] = true, true
	}
	return names
}

// repeats reports whether most of the tests are known already, as when pytest also writes JUnit XML.
func (r *report) repeats(names map[string]bool) bool {
	repeated := 0
	for id := range r.tests {
		if names[letters(lastName(id))] {
			repeated++
		}
	}
	return 2*repeated > len(r.tests)
}

const nesting = " > "

func lastName(id string) string {
	for _, between := range []string{separator, nesting} {
		if at := strings.LastIndex(id, between); at >= 0 {
			id = id[at+len(between):]
		}
	}
	return id
}

func letters(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, name)
}
