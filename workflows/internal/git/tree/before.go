package tree

import (
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"

	"github.com/surehand-dev/surehand/runner/changeset"
)

// Before returns what changeset.Review must know of the tree root to judge entries.
func Before(base storer.EncodedObjectStorer, root plumbing.Hash, entries []changeset.Entry) ([]changeset.Entry, error) {
	changed := make(map[string]bool, len(entries))
	for _, entry := range entries {
		changed[entry.Path] = true
	}
	var before []changeset.Entry
	err := walk(base, root, "", func(path string, entry object.TreeEntry) error {
		mode := changeset.Mode(entry.Mode)
		if !changed[path] && !changeset.Context(path, mode) {
			return nil
		}
		data, err := read(base, entry)
		before = append(before, changeset.Entry{Path: path, Mode: mode, Data: data})
		return err
	})
	return before, err
}
