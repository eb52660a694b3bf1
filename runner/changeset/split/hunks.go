package split

import (
	"cmp"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/changeset/role"
	"github.com/surehand-dev/surehand/runner/text"
)

// nearLines is the most unchanged lines that one hunk spans. Edits that close seldom build without each other.
const nearLines = 1

// Hunk is a change to code that can be taken out by itself.
type Hunk struct {
	Path string
	// Line is the first of its Lines in the changed file, from 1. A hunk that only removes has no Lines, and a deleted or binary file no Line.
	Line, Lines int

	rank, turn int
	without    func() *changeset.Set
}

// Without is the whole change, tests included, but for this hunk.
func (h Hunk) Without() *changeset.Set { return h.without() }

// What a hunk's removal tells, from most to least. A build that breaks says nothing about the tests.
const (
	changesLogic = iota
	addsLogic
	changesData
	breaksBuild
)

func hunksOf(base string, files []*file, d *differ) (hunks []Hunk) {
	without := func(changed *file, entry func() *changeset.Entry) func() *changeset.Set {
		return func() *changeset.Set {
			return assemble(base, files, func(f *file) *changeset.Entry {
				if f == changed {
					return entry()
				}
				return &f.Entry
			})
		}
	}
	for _, f := range files {
		// No test is expected to hold the settings of editors, git and CI.
		if f.role != role.Code || strings.HasPrefix(f.Path, ".") || !f.changesCode() {
			continue
		}
		if f.opaque || !f.existed || f.gone() || f.old == f.text {
			whole := Hunk{Path: f.Path, Lines: len(linesOf(f.text)), rank: breaksBuild, without: without(f, func() *changeset.Entry { return nil })}
			whole.Line = min(1, whole.Lines)
			if f.existed || f.opaque || len(meaning(f.Path, f.text)) > 0 {
				hunks = append(hunks, whole)
			}
			continue
		}
		old, now := codeOf(f, f.old), codeOf(f, f.text)
		turns := map[int]int{}
		for _, e := range joinNear(d.edits(old.meant, now.meant)) {
			start, end := now.span(e.start, e.end)
			rank := rankOf(f.Path, old.meant[e.oldStart:e.oldEnd], now.meant[e.start:e.end])
			turns[rank]++
			hunks = append(hunks, Hunk{Path: f.Path, Line: start + 1, Lines: end - start, rank: rank, turn: turns[rank],
				without: without(f, func() *changeset.Entry { return f.holding(now.undo(e, old)) })})
		}
	}
	// Files take turns, so that a short budget reaches each.
	slices.SortStableFunc(hunks, func(a, b Hunk) int { return cmp.Or(a.rank-b.rank, a.turn-b.turn) })
	return hunks
}

// code is a version of a file. Only its lines that are neither blank, comments nor tests are compared.
type code struct {
	lines []string
	meant []string
	// at has the place in lines of each that is meant.
	at []int
}

func codeOf(f *file, version string) code {
	c := code{lines: linesOf(version)}
	if f.format != nil {
		version = f.format.rest(version)
	}
	for i, line := range meantLines(f.Path, version) {
		if line != "" && i < len(c.lines) {
			c.meant, c.at = append(c.meant, line), append(c.at, i)
		}
	}
	return c
}

// span gives the file's lines for a run of those that are meant.
func (c code) span(start, end int) (first, past int) {
	switch {
	case start < end:
		return c.at[start], c.at[end-1] + 1
	case start > 0:
		return c.at[start-1] + 1, c.at[start-1] + 1
	}
	return 0, 0
}

// undo puts the old lines of an edit in the place of its new ones. Tests and comments among those stay.
func (c code) undo(e edit, old code) string {
	first, _ := c.span(e.start, e.end)
	lines := slices.Clone(c.lines[:first])
	for _, i := range old.at[e.oldStart:e.oldEnd] {
		lines = append(lines, old.lines[i])
	}
	for i := first; i < len(c.lines); i++ {
		if _, isUndone := slices.BinarySearch(c.at[e.start:e.end], i); !isUndone {
			lines = append(lines, c.lines[i])
		}
	}
	for i := range len(lines) - 1 {
		lines[i] = strings.TrimSuffix(lines[i], "\n") + "\n"
	}
	return strings.Join(lines, "")
}

func joinNear(edits []edit) (joined []edit) {
	for _, e := range edits {
		last := len(joined) - 1
		if last >= 0 && e.start-joined[last].end <= nearLines {
			joined[last].oldEnd, joined[last].end = e.oldEnd, e.end
		} else {
			joined = append(joined, e)
		}
	}
	return joined
}

var declaration = text.Pattern(`^(?:(?:pub\S*|export|public|private|protected|async|static) )*(?:func|fn|def|class|function|type|struct|enum|interface|mod) `)

func rankOf(name string, old, now []string) int {
	body := contentOf(strings.Join(slices.Concat(old, now), "\n")).body
	switch {
	case !role.IsSource(name):
		return changesData
	case len(body) == 0 || len(old) == 0 && declaration().MatchString(body[0]):
		return breaksBuild
	case len(old) == 0:
		return addsLogic
	}
	return changesLogic
}
