package repo

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/workflows/internal/git/tree"
)

// FetchEarlier adds fork to the repository that Fetch has made of base, and returns what lies between the two. That is
// nil if they are one commit, or too far apart: publish then finds no evidence of the whole, and says so.
func FetchEarlier(ctx context.Context, run Run, fork, base, dir string) (*changeset.Earlier, error) {
	if fork == base {
		return nil, nil
	}
	if err := FetchBeside(ctx, run, fork, dir); err != nil {
		return nil, err
	}
	store := DiskStore(filepath.Join(dir, ".git"))
	defer store.Close()
	made, madeErr := between(store, fork, base)
	undo, undoErr := between(store, base, fork)
	switch err := errors.Join(madeErr, undoErr); {
	case errors.Is(err, tree.ErrOversize):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return &changeset.Earlier{Made: made, Undo: undo}, nil
}

func between(store *filesystem.Storage, from, to string) (changeset.Set, error) {
	first, firstErr := object.GetCommit(store, plumbing.NewHash(from))
	last, lastErr := object.GetCommit(store, plumbing.NewHash(to))
	if err := errors.Join(firstErr, lastErr); err != nil {
		return changeset.Set{}, err
	}
	entries, err := tree.Changes(store, first.TreeHash, last.TreeHash)
	return changeset.Set{Base: from, Entries: entries}, err
}
