package record

import (
	"context"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/workflows/internal/git/gitremote"
	"github.com/surehand-dev/surehand/workflows/internal/git/tree"
)

const maxBytes = 16 << 20

// Remote is where records are kept: a job reaches it with its token, and a laptop with the person's git.
type Remote interface {
	Refs(context.Context) (gitremote.Refs, error)
	Fetch(context.Context, plumbing.Hash, storer.Storer) (*object.Commit, error)
	Push(context.Context, gitremote.Swap) error
}

// file is the one file in the commits of a ref.
type file struct{ ref, name string }

// read returns nil data if there is no such ref, and empty data if it does not hold the file.
func (f file) read(ctx context.Context, remote Remote) (plumbing.Hash, []byte, error) {
	refs, err := remote.Refs(ctx)
	at := refs.Get(f.ref)
	if err != nil || at.IsZero() {
		return at, nil, err
	}
	commit, err := remote.Fetch(ctx, at, memory.NewStorage())
	if err != nil {
		return at, nil, err
	}
	if found, err := commit.File(f.name); err == nil && found.Size <= maxBytes {
		text, err := found.Contents()
		return at, []byte(text), err
	}
	return at, []byte{}, nil
}

// swap returns gitremote.ErrMoved if the ref is no longer at old.
func (f file) swap(ctx context.Context, remote Remote, old plumbing.Hash, data []byte, subject string) (plumbing.Hash, error) {
	objects := memory.NewStorage()
	root, err := tree.Build(objects, plumbing.ZeroHash, []changeset.Entry{{Path: f.name, Mode: changeset.Regular, Data: data}}, objects)
	if err != nil {
		return old, err
	}
	commit, err := gitremote.Commit(objects, root, subject+"\n", time.Now(), old)
	if err != nil {
		return old, err
	}
	return commit, remote.Push(ctx, gitremote.Swap{Ref: f.ref, Old: old, New: commit, Objects: objects})
}
