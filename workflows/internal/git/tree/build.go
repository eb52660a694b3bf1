// Package tree applies a change set to a git tree, with no checkout.
package tree

import (
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"

	"github.com/surehand-dev/surehand/runner/changeset"
)

const maxPathBytes = 4096

// Misfit is an entry that cannot be applied to the base.
type Misfit struct{ Path, Why string }

func (m *Misfit) Error() string { return fmt.Sprintf("%q %s", m.Path, m.Why) }

// node is a file, link or submodule, or a folder, which is read only once a change reaches into it.
type node struct {
	mode filemode.FileMode
	hash plumbing.Hash
	// children is nil until the folder is opened. From then on, hash is stale.
	children map[string]*node
}

type builder struct {
	base, made storer.EncodedObjectStorer
}

// Build applies entries to the tree root in base, stores the new objects in made, and returns the new root.
// A zero root is the empty tree. Nothing vanishes unless an entry names it: anything else is a *Misfit.
func Build(base storer.EncodedObjectStorer, root plumbing.Hash, entries []changeset.Entry, made storer.EncodedObjectStorer) (plumbing.Hash, error) {
	if err := checkPaths(entries); err != nil {
		return plumbing.ZeroHash, err
	}
	b, top := builder{base, made}, &node{mode: filemode.Dir, hash: root}
	// Deletions go first, so that a file can take the place of a folder, and a folder that of a file.
	for _, entry := range entries {
		if entry.Mode == changeset.Deleted {
			if err := b.remove(top, entry.Path, entry.Path); err != nil {
				return plumbing.ZeroHash, err
			}
		}
	}
	for _, entry := range entries {
		if entry.Mode != changeset.Deleted {
			if err := b.put(top, entry.Path, entry); err != nil {
				return plumbing.ZeroHash, err
			}
		}
	}
	return b.write(top)
}

func checkPaths(entries []changeset.Entry) error {
	seen := make(map[string]bool, len(entries))
	for _, entry := range entries {
		if len(entry.Path) > maxPathBytes {
			return &Misfit{entry.Path[:100], fmt.Sprintf("is longer than %d bytes", maxPathBytes)}
		}
		for name := range strings.SplitSeq(entry.Path, "/") {
			if name == "" || name == "." || name == ".." || strings.Contains(name, "\x00") {
				return &Misfit{entry.Path, "is not a path that git can store"}
			}
		}
		if seen[entry.Path] {
			return &Misfit{entry.Path, "is listed twice"}
		}
		seen[entry.Path] = true
	}
	return nil
}

func (b builder) open(folder *node) error {
	if folder.children != nil {
		return nil
	}
	folder.children = map[string]*node{}
	if folder.hash.IsZero() {
		return nil
	}
	stored, err := object.GetTree(b.base, folder.hash)
	if err != nil {
		return err
	}
	for _, entry := range stored.Entries {
		folder.children[entry.Name] = &node{mode: entry.Mode, hash: entry.Hash}
	}
	return nil
}

// remove deletes rest, the part of path below folder, and the folders that this empties.
func (b builder) remove(folder *node, rest, path string) error {
	if err := b.open(folder); err != nil {
		return err
	}
	name, rest, deeper := strings.Cut(rest, "/")
	child := folder.children[name]
	if child == nil || deeper != (child.mode == filemode.Dir) {
		return &Misfit{path, "is deleted, but the base has no such file"}
	}
	if deeper {
		if err := b.remove(child, rest, path); err != nil {
			return err
		}
	}
	if len(child.children) == 0 {
		delete(folder.children, name)
	}
	return nil
}

// put stores entry at rest, the part of its path below folder.
func (b builder) put(folder *node, rest string, entry changeset.Entry) (err error) {
	if err := b.open(folder); err != nil {
		return err
	}
	name, rest, deeper := strings.Cut(rest, "/")
	child := folder.children[name]
	switch {
	case !deeper && child != nil && child.mode == filemode.Dir:
		return &Misfit{entry.Path, "takes the place of a folder whose files are not deleted"}
	case !deeper:
		folder.children[name], err = b.leaf(entry)
		return err
	case child == nil:
		child = &node{mode: filemode.Dir}
		folder.children[name] = child
	case child.mode != filemode.Dir:
		return &Misfit{entry.Path, "lies under a file, link or submodule that is not deleted"}
	}
	return b.put(child, rest, entry)
}

func (b builder) leaf(entry changeset.Entry) (*node, error) {
	mode := filemode.FileMode(entry.Mode)
	switch entry.Mode {
	case changeset.Submodule:
		commit := plumbing.NewHash(string(entry.Data))
		if !plumbing.IsHash(string(entry.Data)) || commit.IsZero() {
			return nil, &Misfit{entry.Path, "is a submodule that names no commit"}
		}
		return &node{mode: mode, hash: commit}, nil
	case changeset.Regular, changeset.Executable, changeset.Symlink:
		hash, err := PutBlob(b.made, entry.Data)
		return &node{mode: mode, hash: hash}, err
	default:
		return nil, &Misfit{entry.Path, fmt.Sprintf("has the unknown mode %o", entry.Mode)}
	}
}

func (b builder) write(n *node) (plumbing.Hash, error) {
	if n.children == nil {
		return n.hash, nil
	}
	var entries []object.TreeEntry
	for name, child := range n.children {
		hash, err := b.write(child)
		if err != nil {
			return plumbing.ZeroHash, err
		}
		entries = append(entries, object.TreeEntry{Name: name, Mode: child.mode, Hash: hash})
	}
	return PutFolder(b.made, entries)
}
