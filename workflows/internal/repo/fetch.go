package repo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/workflows/internal/git/checkout"
)

// Fetch makes dir/.git, a shallow repository with HEAD detached at commit. It has no credentials, index or working
// files: `git reset --hard` makes the files. Fetch needs no git program, and refuses to touch an existing dir/.git.
//
// It adds the history, submodules and LFS files that the job's own checkout of commit in workspace has,
// if there is one. Any other job may have left that folder, so nothing is taken from it that commit does not name.
func Fetch(ctx context.Context, run Run, commit, dir, workspace string) error {
	if !plumbing.IsHash(commit) {
		return fmt.Errorf("%.80q is not a commit's full hash", commit)
	}
	r, err := Connect(run)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	gitDir := filepath.Join(dir, ".git")
	if err := os.Mkdir(gitDir, 0o755); err != nil {
		return fmt.Errorf("fetching needs a folder that is no repository yet: %w", err)
	}
	own := checkout.Find(workspace, plumbing.NewHash(commit))
	if err := r.fetchRepository(ctx, plumbing.NewHash(commit), dir, own); err != nil {
		os.RemoveAll(gitDir)
		return ExplainDenial("fetching the base commit", "contents: read", err)
	}
	return nil
}

func (r *Repo) fetchRepository(ctx context.Context, commit plumbing.Hash, dir string, own *checkout.Checkout) error {
	store := DiskStore(filepath.Join(dir, ".git"))
	defer store.Close()
	if err := store.Init(); err != nil {
		return err
	}
	wants, depth := []plumbing.Hash{commit}, 1
	if own != nil {
		depth = own.Depth()
	}
	var named []*plumbing.Reference
	if depth == 0 {
		refs, err := r.Git.Refs(ctx)
		if err != nil {
			return err
		}
		named = own.RefsAsIn(refs.Get)
		for _, ref := range named {
			wants = append(wants, ref.Hash())
		}
	}
	shallow, err := r.Git.FetchHistory(ctx, wants, depth, store)
	if err != nil {
		return err
	}
	for _, ref := range named {
		if err := store.SetReference(ref); err != nil {
			return err
		}
	}
	if err := checkout.Detach(store, commit, shallow); err != nil || own == nil {
		return err
	}
	return own.Supply(store, dir)
}

// DiskStore keeps objects in dir, so that a repository's size costs no memory.
func DiskStore(dir string) *filesystem.Storage {
	return filesystem.NewStorageWithOptions(osfs.New(dir), cache.NewObjectLRU(16*cache.MiByte), filesystem.Options{
		KeepDescriptors: true, LargeObjectThreshold: changeset.MaxBeforeBytes,
	})
}

// WithStore lends use a store that is deleted afterwards.
func WithStore[T any](use func(*filesystem.Storage) (T, error)) (none T, _ error) {
	dir, err := os.MkdirTemp("", "surehand-base-")
	if err != nil {
		return none, err
	}
	defer os.RemoveAll(dir)
	store := DiskStore(dir)
	defer store.Close()
	return use(store)
}
