package merge

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/surehand-dev/surehand/workflows/internal/git/tree"
)

func (m *merger) list(folder plumbing.Hash) map[string]version {
	children := map[string]version{}
	if folder.IsZero() {
		return children
	}
	stored, err := object.GetTree(m.store, folder)
	if err != nil {
		m.fail(fmt.Errorf("tree %s: %w", folder, err))
		return children
	}
	for _, entry := range stored.Entries {
		if _, twice := children[entry.Name]; twice || strings.Contains(entry.Name, "/") {
			m.fail(fmt.Errorf("tree %s is malformed at %.100q; see git fsck", folder, entry.Name))
		}
		children[entry.Name] = version{entry.Mode, entry.Hash}
	}
	return children
}

// collect finds the items under three folders: the ancestor's, ours and theirs.
func (m *merger) collect(prefix string, folders [3]plumbing.Hash) {
	if m.err != nil || folders[0] == folders[1] && folders[0] == folders[2] {
		return
	}
	byName := map[string][3]version{}
	for i, folder := range folders {
		for name, child := range m.list(folder) {
			versions := byName[name]
			versions[i] = child
			byName[name] = versions
		}
	}
	m.entries += len(byName)
	if m.entries > maxEntries || strings.Count(prefix, "/") > maxDepth {
		m.fail(fmt.Errorf("the folders that differ hold more than %d entries or %d levels; merge with git instead", maxEntries, maxDepth))
		return
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		leaves, below := byName[name], [3]plumbing.Hash{}
		for i, v := range leaves {
			if v.mode == filemode.Dir {
				leaves[i], below[i] = version{}, v.hash
			}
		}
		if leaves[0] != leaves[1] || leaves[0] != leaves[2] {
			m.items = append(m.items, &item{path: prefix + name, ancestor: leaves[0], sides: [2]version(leaves[1:])})
		}
		m.collect(prefix+name+"/", below)
	}
}

// write applies the merged items, which lie under prefix, to our folder there. A folder left empty is the zero hash.
func (m *merger) write(prefix string, folder plumbing.Hash, items []*item) plumbing.Hash {
	children := m.list(folder)
	var leaves []*item
	below := map[string][]*item{}
	for _, it := range items {
		name, _, deeper := strings.Cut(it.path[len(prefix):], "/")
		if deeper {
			below[name] = append(below[name], it)
			continue
		}
		leaves = append(leaves, it)
		if children[name].mode != filemode.Dir {
			delete(children, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(below)) {
		hash := m.write(prefix+name+"/", children[name].hash, below[name])
		children[name] = version{filemode.Dir, hash}
		if hash.IsZero() {
			delete(children, name)
		}
	}
	m.place(prefix, children, leaves)
	if len(children) == 0 {
		return plumbing.ZeroHash
	}
	return m.putTree(children)
}

// place adds the leaves to a folder. One whose name has gone to a subfolder is put beside that.
func (m *merger) place(prefix string, children map[string]version, leaves []*item) {
	var displaced []*item
	for _, it := range leaves {
		switch name := it.path[len(prefix):]; {
		case !it.merged.exists():
		case children[name].exists():
			displaced = append(displaced, it)
		default:
			children[name] = it.merged
		}
	}
	for _, it := range displaced {
		name := it.path[len(prefix):] + ".conflict"
		for children[name].exists() {
			name += "_"
		}
		children[name] = it.merged
		for i := range m.conflicts {
			if m.conflicts[i].Path == it.path {
				m.conflicts[i].Path = prefix + name
			}
		}
		m.conflict(it.path, "a folder on one side, and %s on the other; the folder was kept, and the other is now %q", m.describe(it.merged), prefix+name)
	}
}

func (m *merger) putTree(children map[string]version) plumbing.Hash {
	var entries []object.TreeEntry
	for name, child := range children {
		entries = append(entries, object.TreeEntry{Name: name, Mode: child.mode, Hash: child.hash})
	}
	hash, err := tree.PutFolder(m.out, entries)
	m.fail(err)
	return hash
}

// text is not ok for a blob that is binary, stands for a file in Git LFS, or is past the limits.
func (m *merger) text(v version) (text string, ok bool, err error) {
	if !v.exists() {
		return "", true, nil
	}
	blob, err := object.GetBlob(m.store, v.hash)
	if err != nil {
		return "", false, fmt.Errorf("blob %s: %w", v.hash, err)
	}
	if blob.Size > maxFileBytes || m.readBytes+blob.Size > maxReadBytes {
		return "", false, nil
	}
	m.readBytes += blob.Size
	text, err = (&object.File{Blob: *blob}).Contents()
	return text, !strings.Contains(text, "\x00") && !strings.HasPrefix(text, "version https://git-lfs."), err
}
