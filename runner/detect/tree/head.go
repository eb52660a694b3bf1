package tree

import (
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// largeObjectBytes is the size from which a file is streamed, and not held in memory.
const largeObjectBytes = 2 << 20

// Head is the commit at HEAD of the repository in dir. It needs neither working files nor a git program, as the action has neither.
func Head(dir string) fs.FS {
	store := objects{filesystem.NewStorageWithOptions(osfs.New(filepath.Join(dir, ".git")), cache.NewObjectLRU(16*cache.MiByte),
		filesystem.Options{LargeObjectThreshold: largeObjectBytes})}
	return files{&entry{name: ".", mode: fs.ModeDir, list: sync.OnceValues(store.top)}}
}

// Stored is the tree with this hash in store.
func Stored(store *filesystem.Storage, hash plumbing.Hash) fs.FS {
	return files{&entry{name: ".", mode: fs.ModeDir, list: sync.OnceValues(func() ([]*entry, error) { return objects{store}.folder(hash) })}}
}

type objects struct{ *filesystem.Storage }

func (o objects) top() ([]*entry, error) {
	head, err := storer.ResolveReference(o, plumbing.HEAD)
	if err != nil {
		return nil, err
	}
	commit, err := object.GetCommit(o, head.Hash())
	if err != nil {
		return nil, err
	}
	return o.folder(commit.TreeHash)
}

func (o objects) folder(hash plumbing.Hash) (entries []*entry, _ error) {
	tree, err := object.GetTree(o, hash)
	if err != nil {
		return nil, err
	}
	for _, stored := range tree.Entries {
		entries = append(entries, o.entry(stored))
	}
	slices.SortFunc(entries, byName)
	return entries, nil
}

func (o objects) entry(stored object.TreeEntry) *entry {
	mode, _ := stored.Mode.ToOSFileMode() // an unknown mode makes a plain file
	e := &entry{name: stored.Name, mode: mode}
	switch stored.Mode {
	case filemode.Submodule:
		e.list = func() ([]*entry, error) { return nil, nil }
	case filemode.Dir:
		e.list = sync.OnceValues(func() ([]*entry, error) { return o.folder(stored.Hash) })
	default:
		e.size = sync.OnceValue(func() int64 {
			size, _ := o.EncodedObjectSize(stored.Hash) // open reports a missing object
			return size
		})
		e.open = func() (io.ReadCloser, error) {
			blob, err := o.EncodedObject(plumbing.BlobObject, stored.Hash)
			if err != nil {
				return nil, err
			}
			return blob.Reader()
		}
	}
	return e
}
