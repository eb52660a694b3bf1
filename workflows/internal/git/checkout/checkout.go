// Package checkout reads the checkout that a workflow has made for its job, with no git program.
//
// On a self-hosted runner that folder may be another job's. So its files, config, hooks and refs are never copied:
// only objects that the base commit names by their hash.
package checkout

import (
	"slices"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-billy/v5/util"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/surehand-dev/surehand/runner/gitcli"
)

const (
	gitConfig       = "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = false\n"
	maxPointerBytes = 4096
)

// Checkout is a repository that holds a commit.
type Checkout struct {
	dir, gitDir string
	store       *filesystem.Storage
	commit      plumbing.Hash
}

// Find returns nil unless dir is a checkout whose HEAD is commit.
func Find(dir string, commit plumbing.Hash) *Checkout {
	if dir == "" {
		return nil
	}
	c := open(dir, commit)
	if head, err := storer.ResolveReference(c.store, plumbing.HEAD); err != nil || head.Hash() != commit {
		return nil
	}
	return c
}

func open(dir string, commit plumbing.Hash) *Checkout {
	gitDir := gitcli.Dir(dir)
	return &Checkout{dir: dir, gitDir: gitDir, store: storeAt(gitDir), commit: commit}
}

func storeAt(gitDir string) *filesystem.Storage {
	return filesystem.NewStorageWithOptions(osfs.New(gitDir), cache.NewObjectLRU(16*cache.MiByte), filesystem.Options{LargeObjectThreshold: 16 << 20})
}

// Depth is the fetch-depth with which the checkout was made: 0 for all of the history.
func (c *Checkout) Depth() int {
	if shallow, err := c.store.Shallow(); err == nil && len(shallow) == 0 {
		return 0
	}
	_, _, depth := c.history()
	return max(depth, 1)
}

// history lists the commits that the checkout has behind its own, and those of them that lack a parent.
func (c *Checkout) history() (commits []*object.Commit, shallow []plumbing.Hash, depth int) {
	seen := map[plumbing.Hash]bool{c.commit: true}
	for level := []plumbing.Hash{c.commit}; len(level) > 0; depth++ {
		var next []plumbing.Hash
		for _, hash := range level {
			commit, err := object.GetCommit(c.store, hash)
			if err != nil {
				return nil, nil, 0
			}
			commits = append(commits, commit)
			if slices.ContainsFunc(commit.ParentHashes, func(parent plumbing.Hash) bool { return c.store.HasEncodedObject(parent) != nil }) {
				shallow = append(shallow, hash)
				continue
			}
			for _, parent := range commit.ParentHashes {
				if !seen[parent] {
					seen[parent], next = true, append(next, parent)
				}
			}
		}
		level = next
	}
	return commits, shallow, depth
}

// RefsAsIn returns the checkout's tags and remote branches that the server has too, with the server's values.
func (c *Checkout) RefsAsIn(server func(name string) plumbing.Hash) (refs []*plumbing.Reference) {
	all, err := c.store.IterReferences()
	if err != nil {
		return nil
	}
	_ = all.ForEach(func(ref *plumbing.Reference) error { // the function never fails
		name := ref.Name().String()
		branch, remote := strings.CutPrefix(name, "refs/remotes/origin/")
		if remote {
			name = "refs/heads/" + branch
		}
		if hash := server(name); !hash.IsZero() && (remote || ref.Name().IsTag()) {
			refs = append(refs, plumbing.NewHashReference(ref.Name(), hash))
		}
		return nil
	})
	return refs
}

// Detach finishes a new repository that has the objects of commit: HEAD is there, and history ends at shallow.
func Detach(store *filesystem.Storage, commit plumbing.Hash, shallow []plumbing.Hash) error {
	if len(shallow) > 0 {
		if err := store.SetShallow(shallow); err != nil {
			return err
		}
	}
	if err := store.SetReference(plumbing.NewHashReference(plumbing.HEAD, commit)); err != nil {
		return err
	}
	return util.WriteFile(store.Filesystem(), "config", []byte(gitConfig), 0o644)
}
