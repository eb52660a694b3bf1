package evidence

import (
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/text"
)

// A test in text past these limits is never taken for renamed or edited.
const (
	maxSourceBytes      = 2 << 20
	maxSourceBytesInAll = 16 << 20
	maxBodyLines        = 2000
	maxNamesakes        = 100
)

// sources finds a test's lines by its name and their indentation, which serves for any language.
type sources struct {
	files map[string][]line
	bytes int
	// named is made when it is first needed.
	named map[string][]place
}

// line is neither blank nor a comment.
type line struct {
	indent int
	words  string
}

// place is a line that may begin a test, with the name as it is spelled there.
type place struct {
	lines   []line
	at      int
	spelled string
}

var (
	comment = text.Pattern(`^(//|/\*|\*( |/|$)|#( |!|$))`)
	// A name stands in quotes, or before a bracket, or after def.
	possibleName = text.Pattern("\"([^\"]+)\"|'([^']+)'|`([^`]+)`|def (\\w+)|(\\w+) ?\\(")
)

func newSources() *sources { return &sources{files: map[string][]line{}} }

func (s *sources) add(path string, data []byte) {
	if len(data) > maxSourceBytes || s.bytes+len(data) > maxSourceBytesInAll || changeset.IsBinary(data) {
		return
	}
	s.bytes += len(data)
	for whole := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		if words := strings.Join(strings.Fields(whole), " "); words != "" && !comment().MatchString(words) {
			s.files[path] = append(s.files[path], line{len(whole) - len(strings.TrimLeft(whole, " \t")), words})
		}
	}
}

// keyOf is a name as go test spells it.
func keyOf(name string) string { return strings.ReplaceAll(name, " ", "_") }

// bodies has the lines of each test of this name, with the name taken out.
func (s *sources) bodies(name string) (bodies [][]string) {
	for _, p := range s.places(name) {
		bodies = append(bodies, p.body())
	}
	return bodies
}

func (s *sources) places(name string) []place {
	if s.named == nil {
		s.index()
	}
	return s.named[keyOf(name)]
}

func (s *sources) index() {
	s.named = map[string][]place{}
	for _, lines := range s.files {
		for at, l := range lines {
			for _, match := range possibleName().FindAllStringSubmatch(l.words, 4) {
				spelled := strings.Join(match[1:], "")
				s.named[keyOf(spelled)] = append(s.named[keyOf(spelled)], place{lines, at, spelled})
			}
		}
	}
	for name, places := range s.named {
		if len(places) > maxNamesakes {
			delete(s.named, name)
		}
	}
}

func (p place) body() (body []string) {
	first := p.at
	if first > 0 && p.lines[first-1].words == "{" && p.lines[first-1].indent < p.lines[first].indent && strings.HasSuffix(p.lines[first].words, ",") {
		first-- // the name is the first field of a table's row
	}
	for at := first; at < min(len(p.lines), first+maxBodyLines); at++ {
		l := p.lines[at]
		if opens := at == first+1 && l.words == "{"; at > first && l.indent <= p.lines[first].indent && !opens {
			break
		}
		if at == p.at {
			l.words = strings.Replace(l.words, p.spelled, "", 1)
		}
		body = append(body, l.words)
	}
	return body
}

// keptIn reports whether one of bodies has all the lines of body, in their order.
func keptIn(body []string, bodies [][]string) bool {
	return slices.ContainsFunc(bodies, func(other []string) bool {
		rest := body
		for _, words := range other {
			if len(rest) > 0 && rest[0] == words {
				rest = rest[1:]
			}
		}
		return len(rest) == 0
	})
}

// edited reports whether the change gives a test of this name other lines than it had.
func (c *Change) edited(name string) bool {
	old, now := c.before.bodies(name), c.after.bodies(name)
	slices.SortFunc(old, slices.Compare)
	slices.SortFunc(now, slices.Compare)
	return !slices.EqualFunc(old, now, slices.Equal)
}

// renamed reports whether a test's lines all go on under another name.
func (c *Change) renamed(from, to string) bool {
	heirs, stayed := c.after.bodies(to), c.after.bodies(from)
	found := false
	for _, body := range c.before.bodies(from) {
		if keptIn(body, heirs) {
			found = true
		} else if !keptIn(body, stayed) {
			return false
		}
	}
	return found
}

var token = text.Pattern(`\w+|[<>=!]=?`)

// tabled reports whether a test with parameters has, with the decorator that lists them, all the words and values of another.
func (c *Change) tabled(from, to string) bool {
	has := map[string]bool{}
	for _, p := range c.after.places(to) {
		for _, word := range token().FindAllString(strings.Join(append(p.decorators(), p.body()...), " "), -1) {
			has[word] = true
		}
	}
	old := token().FindAllString(strings.Join(slices.Concat(c.before.bodies(from)...), " "), -1)
	return len(old) > 0 && !slices.ContainsFunc(old, func(word string) bool { return !has[word] })
}

// decorators are the lines from the first @ that belongs to a test up to its name.
func (p place) decorators() (lines []string) {
	first := p.at
	for at := p.at - 1; at >= max(0, p.at-maxBodyLines); at-- {
		if l := p.lines[at]; l.indent <= p.lines[p.at].indent && l.words[0] == '@' {
			first = at
		} else if l.indent <= p.lines[p.at].indent && l.words[0] != ')' && l.words[0] != ']' {
			break
		}
	}
	for _, l := range p.lines[first:p.at] {
		lines = append(lines, l.words)
	}
	return lines
}

var (
	opensBlock  = text.Pattern(`(\{|:| do)$`)
	emptyBlock  = text.Pattern(`(\{ ?\}\)?;?|: (pass|\.\.\.))$`)
	returns     = text.Pattern(`^return( None)?;?$`)
	asksNothing = text.Pattern(`(?i)^(\{|pass|\.\.\.|""".*"""|(self\.)?assert(true|\.ok|!)?[ (]true\)?|expect\(true\)\.\w+\((true)?\));?$`)
)

// hollow reports whether a test's lines can fail in no way.
func hollow(body []string) bool {
	if !opensBlock().MatchString(body[0]) {
		return len(body) == 1 && emptyBlock().MatchString(body[0])
	}
	at := slices.IndexFunc(body[1:], func(words string) bool { return !asksNothing().MatchString(words) })
	return at < 0 || returns().MatchString(body[1+at])
}

// emptied reports whether a test that asked something now asks nothing. No run shows that, if its old version still passes.
func (c *Change) emptied(name string) bool {
	count := func(bodies [][]string) (empty, full int) {
		full = len(slices.DeleteFunc(slices.Clone(bodies), hollow))
		return len(bodies) - full, full
	}
	emptyBefore, fullBefore := count(c.before.bodies(name))
	emptyNow, fullNow := count(c.after.bodies(name))
	return emptyNow > emptyBefore && fullNow < fullBefore
}
