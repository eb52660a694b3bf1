package tree

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"

	"github.com/surehand-dev/surehand/runner/changeset"
)

// ErrOversize means that two trees differ by more than a change set may hold.
var ErrOversize = errors.New("the change is too large")

// Diff returns the entries that lead from one tree to another, to describe them: a large file has no Data.
func Diff(objects storer.EncodedObjectStorer, from, to plumbing.Hash) ([]changeset.Entry, error) {
	return diff(objects, from, to, func(_ string, entry object.TreeEntry) ([]byte, error) { return read(objects, entry) })
}

// Changes is Diff with all the data, so that Build can apply it. It can fail with ErrOversize.
func Changes(objects storer.EncodedObjectStorer, from, to plumbing.Hash) ([]changeset.Entry, error) {
	files, total := 0, int64(0)
	return diff(objects, from, to, func(path string, entry object.TreeEntry) ([]byte, error) {
		if entry.Mode == filemode.Submodule {
			return read(objects, entry)
		}
		blob, err := object.GetBlob(objects, entry.Hash)
		if err != nil {
			return nil, err
		}
		files, total = files+1, total+blob.Size
		if refused := changeset.Oversize(files, total, blob.Size, path); len(refused) > 0 {
			return nil, fmt.Errorf("%w: %s", ErrOversize, refused[0].Cause)
		}
		content, err := blob.Reader()
		if err != nil {
			return nil, err
		}
		defer content.Close()
		data := make([]byte, blob.Size)
		_, err = io.ReadFull(content, data)
		return data, err
	})
}

func diff(objects storer.EncodedObjectStorer, from, to plumbing.Hash, dataOf func(string, object.TreeEntry) ([]byte, error)) (entries []changeset.Entry, err error) {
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
		data, err := dataOf(path, entry)
		entries = append(entries, changeset.Entry{Path: path, Mode: changeset.Mode(entry.Mode), Data: data})
		return err
	})
	for path := range old {
		entries = append(entries, changeset.Entry{Path: path})
	}
	slices.SortFunc(entries, func(a, b changeset.Entry) int { return strings.Compare(a.Path, b.Path) })
	return entries, err
}
