package checkout

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/index"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/revlist"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/surehand-dev/surehand/runner/gitcli"
)

const deltaWindow = 10

// Supply gives the repository in dir, whose store has the same commit, the submodules and LFS files that this checkout
// has for that commit.
func (c *Checkout) Supply(store *filesystem.Storage, dir string) error {
	_, err := os.Stat(gitcli.LFSObjects(c.gitDir))
	hasLFS := err == nil
	return eachFile(store, c.commit, func(name string, entry object.TreeEntry) error {
		if entry.Mode == filemode.Submodule {
			if err := open(filepath.Join(c.dir, name), entry.Hash).copyTo(filepath.Join(dir, name)); err != nil {
				return fmt.Errorf("the submodule %q cannot be taken from the job's checkout: %w", name, err)
			}
		} else if hasLFS {
			return c.supplyLFS(store, entry.Hash, filepath.Join(dir, ".git"))
		}
		return nil
	})
}

// eachFile passes on all of a commit's entries but folders.
func eachFile(store *filesystem.Storage, hash plumbing.Hash, use func(string, object.TreeEntry) error) error {
	commit, err := object.GetCommit(store, hash)
	if err != nil {
		return err
	}
	return eachUnder(store, commit.TreeHash, "", use)
}

func eachUnder(store *filesystem.Storage, hash plumbing.Hash, folder string, use func(string, object.TreeEntry) error) error {
	tree, err := object.GetTree(store, hash)
	if err != nil {
		return err
	}
	seen := map[string]bool{}
	for _, entry := range tree.Entries {
		name := path.Join(folder, entry.Name)
		// With a name twice, a link could lead what is written under the second out of the folder.
		if seen[entry.Name] || strings.Contains(entry.Name, "/") || slices.Contains([]string{"", ".", "..", ".git"}, strings.ToLower(entry.Name)) {
			return fmt.Errorf("git does not check out the path %q", folder+"/"+entry.Name)
		}
		seen[entry.Name] = true
		if entry.Mode == filemode.Dir {
			err = eachUnder(store, entry.Hash, name, use)
		} else {
			err = use(name, entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// copyTo makes dir a checkout of a submodule's commit. It does nothing if the job has not fetched that commit.
func (c *Checkout) copyTo(dir string) error {
	commits, shallow, _ := c.history()
	if len(commits) == 0 {
		return nil
	}
	store := storeAt(filepath.Join(dir, ".git"))
	if err := errors.Join(store.Init(), c.copyObjects(commits, store), Detach(store, c.commit, shallow)); err != nil {
		return err
	}
	if err := WriteFiles(store, c.commit, dir); err != nil {
		return err
	}
	return c.Supply(store, dir)
}

// WriteFiles checks a commit out into the new folder dir, whose .git is store.
func WriteFiles(store *filesystem.Storage, commit plumbing.Hash, dir string) error {
	// With no sizes and times in the index, git compares the files themselves.
	files := &index.Index{Version: 2}
	err := eachFile(store, commit, func(name string, entry object.TreeEntry) error {
		files.Entries = append(files.Entries, &index.Entry{Name: name, Hash: entry.Hash, Mode: entry.Mode})
		return writeFile(store, entry, filepath.Join(dir, name))
	})
	return errors.Join(err, store.SetIndex(files))
}

// copyObjects leaves it to the new pack's index to name each object, so one that was tampered with is not found later.
func (c *Checkout) copyObjects(commits []*object.Commit, into *filesystem.Storage) error {
	var trees []plumbing.Hash
	for _, commit := range commits {
		trees = append(trees, commit.TreeHash)
	}
	hashes, err := revlist.Objects(c.store, trees, nil)
	if err != nil {
		return err
	}
	for _, commit := range commits {
		hashes = append(hashes, commit.Hash)
	}
	var window uint
	if len(commits) > 1 {
		window = deltaWindow
	}
	pack, err := into.PackfileWriter()
	if err != nil {
		return err
	}
	_, err = packfile.NewEncoder(pack, c.store, false).Encode(hashes, window)
	return errors.Join(err, pack.Close())
}

func writeFile(store *filesystem.Storage, entry object.TreeEntry, target string) error {
	if entry.Mode == filemode.Submodule {
		return os.MkdirAll(target, 0o755)
	}
	blob, err := object.GetBlob(store, entry.Hash)
	if err != nil {
		return err
	}
	content, err := blob.Reader()
	if err != nil {
		return err
	}
	defer content.Close()
	switch entry.Mode {
	case filemode.Symlink:
		link, err := io.ReadAll(io.LimitReader(content, maxPointerBytes))
		return errors.Join(err, os.MkdirAll(filepath.Dir(target), 0o755), os.Symlink(string(link), target))
	case filemode.Executable:
		return create(target, 0o755, content)
	default:
		return create(target, 0o644, content)
	}
}

func create(target string, mode os.FileMode, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// supplyLFS copies the file for which a blob stands, if it is a pointer and the checkout has that very file.
func (c *Checkout) supplyLFS(store *filesystem.Storage, blob plumbing.Hash, gitDir string) error {
	content, err := smallBlob(store, blob, gitcli.MaxLFSPointerBytes)
	pointer, ok := gitcli.ParseLFSPointer(content)
	if !ok {
		return err
	}
	target := pointer.Path(gitcli.LFSObjects(gitDir))
	file, err := os.Open(pointer.Path(gitcli.LFSObjects(c.gitDir)))
	if err != nil {
		return nil // the job has not fetched it
	}
	defer file.Close()
	sum := sha256.New()
	if err := create(target, 0o644, io.TeeReader(file, sum)); err != nil || fmt.Sprintf("%x", sum.Sum(nil)) == pointer.ID {
		return err
	}
	return os.Remove(target)
}
