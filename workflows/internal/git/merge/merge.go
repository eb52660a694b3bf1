// Package merge makes a three-way merge of git trees, with no git program and no checkout.
// Where two ways to read a change would give different results, it reports a conflict.
package merge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/text"
	"github.com/surehand-dev/surehand/workflows/internal/git/tree"
)

// The limits count work and not time, so that a retry makes the same tree.
const (
	// Past these, the merge is refused.
	maxEntries = 1_000_000
	maxDepth   = 256
	// Past these, a file is not merged line by line, and is a conflict.
	maxFileBytes = 8 << 20
	maxReadBytes = 256 << 20
	// Past this, a file that both sides changed is one conflict from its first difference to its last.
	maxSteps = 500_000_000
)

// Conflict is a path that needs a decision. A path whose content and mode both conflict is listed twice.
type Conflict struct {
	Path string `json:"path"`
	// Why is empty where the file holds conflict markers. Otherwise it says what happened and what was kept.
	Why string `json:"why,omitempty"`
}

// version is what one tree has at a path. The zero value is nothing.
type version struct {
	mode filemode.FileMode
	hash plumbing.Hash
}

func (v version) exists() bool { return v != version{} }
func (v version) isFile() bool { return v.mode == filemode.Regular || v.mode == filemode.Executable }

type side int

const (
	our side = iota
	their
)

func (s side) other() side { return 1 - s }

// item is a file, link or submodule that is not the same in all three trees.
type item struct {
	path     string
	ancestor version
	sides    [2]version
	merged   version
}

type merger struct {
	store     storer.EncodedObjectStorer
	out       *memory.Storage
	names     [2]string
	items     []*item
	conflicts []Conflict
	// The work so far.
	entries, steps int
	readBytes      int64
	// err is the first failure. After one, what the merger makes is thrown away.
	err error
}

// Trees merges ours and theirs, which both come from ancestor. A zero hash is the empty tree. New objects go to out,
// and the tree also refers to objects in store. The conflicts are in order of path.
func Trees(store storer.EncodedObjectStorer, ancestor, ours, theirs plumbing.Hash, oursName, theirsName string,
	out *memory.Storage,
) (root plumbing.Hash, conflicts []Conflict, err error) {
	// Squeezed, a name stays on its marker's line.
	m := &merger{store: store, out: out, names: [2]string{cmp.Or(text.Squeeze(oursName), "ours"), cmp.Or(text.Squeeze(theirsName), "theirs")}}
	root = m.merge(ancestor, ours, theirs)
	if m.err != nil {
		return plumbing.ZeroHash, nil, fmt.Errorf("cannot merge %s into %s: %w", m.names[their], m.names[our], m.err)
	}
	slices.SortStableFunc(m.conflicts, func(a, b Conflict) int { return strings.Compare(a.Path, b.Path) })
	return root, m.conflicts, nil
}

func (m *merger) merge(ancestor, ours, theirs plumbing.Hash) plumbing.Hash {
	m.collect("", [3]plumbing.Hash{ancestor, ours, theirs})
	if m.err != nil {
		return plumbing.ZeroHash
	}
	m.followRenames()
	for _, it := range m.items {
		m.settle(it)
	}
	if root := m.write("", ours, m.items); !root.IsZero() {
		return root
	}
	return m.putTree(nil)
}

func (m *merger) fail(err error) { m.err = cmp.Or(m.err, err) }

// pick merges a value that at most one side has changed, or both in the same way.
func pick[T comparable](ancestor, ours, theirs T) (merged T, clean bool) {
	if ours == ancestor {
		return theirs, true
	}
	return ours, theirs == ancestor || theirs == ours
}

func (m *merger) settle(it *item) {
	ours, theirs := it.sides[our], it.sides[their]
	var clean bool
	it.merged, clean = pick(it.ancestor, ours, theirs)
	switch {
	case clean:
	case !ours.exists() || !theirs.exists():
		kept := it.holder()
		it.merged = it.sides[kept]
		m.conflict(it.path, "deleted or moved on %s, and changed on %s; the changed one was kept", m.names[kept.other()], m.names[kept])
	case ours.isFile() && theirs.isFile():
		m.settleFile(it)
	default:
		m.conflict(it.path, "changed on both sides: %s has %s, which was kept, and %s has %s",
			m.names[our], m.describe(ours), m.names[their], m.describe(theirs))
	}
}

// holder is a side that has the item.
func (it *item) holder() side {
	if it.sides[our].exists() {
		return our
	}
	return their
}

func (m *merger) describe(v version) string {
	switch v.mode {
	case filemode.Submodule:
		return "a submodule at " + v.hash.String()
	case filemode.Symlink:
		if target, ok, _ := m.text(v); ok { // the conflict stands without the target
			return fmt.Sprintf("a link to %.200q", target)
		}
		return "a link"
	}
	return "a file"
}

func (m *merger) settleFile(it *item) {
	ancestor, ours, theirs := it.ancestor, it.sides[our], it.sides[their]
	if !ancestor.isFile() {
		ancestor = version{}
	}
	var clean bool
	it.merged.mode, clean = pick(ancestor.mode, ours.mode, theirs.mode)
	if !clean {
		m.conflict(it.path, "executable on only one side; the mode on %s was kept", m.names[our])
	}
	it.merged.hash, clean = pick(ancestor.hash, ours.hash, theirs.hash)
	if clean {
		return
	}
	var texts [3]string
	for i, v := range []version{ancestor, ours, theirs} {
		content, ok, err := m.text(v)
		m.fail(err)
		if !ok {
			m.conflict(it.path, "changed on both sides, and binary or too large to merge; the one on %s was kept, "+
				"and the change on %s is missing", m.names[our], m.names[their])
			return
		}
		texts[i] = content
	}
	merged, clean := m.mergeLines(texts[0], texts[1], texts[2])
	if !clean {
		m.conflicts = append(m.conflicts, Conflict{Path: it.path})
	}
	hash, err := tree.PutBlob(m.out, []byte(merged))
	it.merged.hash = hash
	m.fail(err)
}

func (m *merger) conflict(path, why string, args ...any) {
	m.conflicts = append(m.conflicts, Conflict{path, fmt.Sprintf(why, args...)})
}

// Unresolved lists the files with conflict markers that change has not touched, or in which markers remain.
func Unresolved(conflicts []Conflict, change []changeset.Entry) (paths []string) {
	for _, conflict := range conflicts {
		if conflict.Why == "" {
			paths = append(paths, conflict.Path)
		}
	}
	return changeset.Unresolved(paths, change)
}
