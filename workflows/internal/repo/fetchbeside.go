package repo

import (
	"context"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing"
)

// FetchBeside adds a commit, without its history, to a repository that Fetch has made.
func FetchBeside(ctx context.Context, run Run, commit, dir string) error {
	r, err := Connect(run)
	if err != nil {
		return err
	}
	store, hash := DiskStore(filepath.Join(dir, ".git")), plumbing.NewHash(commit)
	defer store.Close()
	if store.HasEncodedObject(hash) == nil {
		return nil
	}
	ends, err := store.Shallow()
	if err != nil {
		return err
	}
	more, err := r.Git.FetchHistory(ctx, []plumbing.Hash{hash}, 1, store)
	if err != nil {
		return ExplainDenial("fetching the merge base", "contents: read", err)
	}
	return store.SetShallow(append(ends, more...))
}
