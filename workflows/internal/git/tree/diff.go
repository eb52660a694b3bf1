package tree

import (
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"

	"github.com/surehand-dev/surehand/runner/changeset"
)

// Diff returns the entries that lead from one tree to another, to describe them: a large file has no Data.
func Diff(objects storer.EncodedObjectStorer, from, to plumbing.Hash) (entries []changeset.Entry, err error) {
	old := map[string]object.TreeEntry{}
	err = walk(objects, from, "", func(path string, entry object.TreeEntry) error {
		old[path] = entry
		return nil
	})
	if err != nil {
		return nil, err
	}
	err = walk(objects, to, "", func(path string, entry object.TreeEntry) error {
		defer delete(old, path)
		if old[path] == entry {
			return nil
		}
		data, err := read(objects, entry)
		entries = append(entries, changeset.Entry{Path: path, Mode: changeset.Mode(entry.Mode), Data: data})
		return err
	})
	for path := range old {
		entries = append(entries, changeset.Entry{Path: path})
	}
	return entries, err
}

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
