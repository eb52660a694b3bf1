package merge

import (
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// A file is renamed if half of it or more is in a new one, and each is the other's only best match.
const (
	leastLikeness = 50
	identical     = 101
	// stepsPerLookup weighs a look into a map against a step of a diff.
	stepsPerLookup = 10
)

// candidate is a file that one side has deleted or added.
type candidate struct {
	*item
	content version
}

// renames finds where one side has moved files.
type renames struct {
	*merger
	deleted, added []candidate
	profiles       map[plumbing.Hash]profile
}

// profile is how many bytes of a file each distinct line makes up. It is empty for what is not text.
type profile struct {
	lines map[string]int
	bytes int
}

// followRenames carries a change to a file over to where the other side has moved it.
func (m *merger) followRenames() {
	// The search has a budget of its own, and leaves the merging of lines all of theirs. Past it, no rename is followed.
	defer func() { m.steps, m.readBytes = 0, 0 }()
	finders, empty := [2]*renames{}, plumbing.ComputeHash(plumbing.BlobObject, nil)
	for s := range finders {
		r := &renames{merger: m, profiles: map[plumbing.Hash]profile{}}
		for _, it := range m.items {
			if now := it.sides[s]; it.ancestor.isFile() && it.ancestor.hash != empty && !now.exists() {
				r.deleted = append(r.deleted, candidate{it, it.ancestor})
			} else if now.isFile() && !it.ancestor.exists() {
				r.added = append(r.added, candidate{it, now})
			}
		}
		finders[s] = r
	}
	for s, r := range finders {
		for _, from := range r.deleted {
			r.follow(side(s), from)
		}
	}
}

func (r *renames) follow(mover side, from candidate) {
	other := mover.other()
	if from.sides[other] == from.ancestor {
		return
	}
	to := r.closest(from, r.added)
	if to == nil || to.sides[other].exists() {
		return
	}
	if back := r.closest(*to, r.deleted); back == nil || back.item != from.item {
		return
	}
	switch changed := from.sides[other]; {
	case changed.isFile():
		to.ancestor, to.sides[other], from.sides[other] = from.ancestor, changed, from.ancestor
	case !changed.exists():
		r.conflict(to.path, "moved here from %q on %s, but deleted or moved elsewhere on %s; it was kept", from.path, r.names[mover], r.names[other])
	}
}

// closest returns nil if none is close, or if two are as close as each other.
func (r *renames) closest(file candidate, among []candidate) *candidate {
	var best *candidate
	most := 0
	for i, other := range among {
		if r.steps > maxSteps {
			return nil
		}
		likeness := r.likeness(file.content, other.content)
		score := 2 * likeness
		if path.Base(file.path) == path.Base(other.path) {
			score++
		}
		switch {
		case likeness < leastLikeness:
		case score > most:
			best, most = &among[i], score
		case score == most:
			best = nil
		}
	}
	return best
}

// likeness is the share of the larger file that the other has too, in percent.
func (r *renames) likeness(a, b version) int {
	r.steps += stepsPerLookup
	if a.hash == b.hash {
		return identical
	}
	first, second := r.profile(a), r.profile(b)
	if 100*min(first.bytes, second.bytes) <= leastLikeness*max(first.bytes, second.bytes) {
		return 0
	}
	shared := 0
	for line, size := range first.lines {
		shared += min(size, second.lines[line])
	}
	r.steps += stepsPerLookup * len(first.lines)
	return 100 * shared / max(first.bytes, second.bytes)
}

func (r *renames) profile(v version) profile {
	p, known := r.profiles[v.hash]
	if known {
		return p
	}
	text, ok, err := r.text(v)
	r.fail(err)
	if ok {
		p = profile{map[string]int{}, len(text)}
		for line := range strings.Lines(text) {
			p.lines[line] += len(line)
		}
	}
	r.profiles[v.hash] = p
	return p
}
