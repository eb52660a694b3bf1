package workflows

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
)

const gitConfig = "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = false\n"

// Fetch makes dir/.git, a shallow repository with HEAD detached at commit. It has no credentials, index or working
// files: `git reset --hard` makes the files. Fetch needs no git program, and refuses to touch an existing dir/.git.
func Fetch(ctx context.Context, run Run, commit, dir string) error {
	if !plumbing.IsHash(commit) {
		return fmt.Errorf("%.80q is not a commit's full hash", commit)
	}
	repo, err := connect(run)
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
	if err := repo.fetchRepository(ctx, plumbing.NewHash(commit), gitDir); err != nil {
		os.RemoveAll(gitDir)
		return explainDenial("fetching the base commit", "contents: read", err)
	}
	return nil
}

func (r *repository) fetchRepository(ctx context.Context, commit plumbing.Hash, gitDir string) error {
	store := diskStore(gitDir)
	defer store.Close()
	if err := store.Init(); err != nil {
		return err
	}
	if _, err := r.git.Fetch(ctx, commit, store); err != nil {
		return err
	}
	if err := store.SetShallow([]plumbing.Hash{commit}); err != nil {
		return err
	}
	if err := store.SetReference(plumbing.NewHashReference(plumbing.HEAD, commit)); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(gitDir, "config"), []byte(gitConfig), 0o644)
}

// diskStore keeps objects in dir, so that a repository's size costs no memory.
func diskStore(dir string) *filesystem.Storage {
	return filesystem.NewStorageWithOptions(osfs.New(dir), cache.NewObjectLRU(16*cache.MiByte), filesystem.Options{
		KeepDescriptors: true, LargeObjectThreshold: changeset.MaxBeforeBytes,
	})
}

func withStore(use func(*filesystem.Storage) error) error {
	dir, err := os.MkdirTemp("", "surehand-base-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	store := diskStore(dir)
	defer store.Close()
	return use(store)
}
