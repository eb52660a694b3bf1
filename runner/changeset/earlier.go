package changeset

import (
	"bytes"
	"slices"
	"strings"
)

// Earlier is what a pull request held before a leg began. With it, a leg that starts from the branch can judge the
// whole pull request. A nil Earlier means that the leg's base is the pull request's.
type Earlier struct {
	// Made leads from the pull request's base to the leg's, and Undo leads back. Both name the same paths.
	Made, Undo Set
}

// Whole turns the leg's change into that of the whole pull request.
func (e *Earlier) Whole(change *Set) *Set {
	if e == nil {
		return change
	}
	return chain(&e.Made, change, &e.Undo)
}

// InLeg turns a set against the pull request's base into one that gives the same tree from the leg's base.
func (e *Earlier) InLeg(set *Set) *Set {
	if e == nil {
		return set
	}
	return chain(&e.Undo, set, &e.Made)
}

// chain is first and then second, without the paths that end as they began. undo takes first back.
func chain(first, second, undo *Set) *Set {
	last := map[string]Entry{}
	for _, entry := range slices.Concat(first.Entries, second.Entries) {
		last[entry.Path] = entry
	}
	for _, began := range undo.Entries {
		if ended := last[began.Path]; ended.Mode == began.Mode && bytes.Equal(ended.Data, began.Data) {
			delete(last, began.Path)
		}
	}
	both := &Set{Base: first.Base}
	for _, entry := range last {
		both.Entries = append(both.Entries, entry)
	}
	slices.SortFunc(both.Entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return both
}
