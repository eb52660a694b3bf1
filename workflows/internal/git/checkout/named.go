package checkout

import (
	"bytes"
	"path"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/config"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/gitcli"
)

const maxSettingsBytes = 1 << 20

// Submodule is another repository's commit in a tree. URL is as .gitmodules has it, and empty if that does not.
type Submodule struct {
	Path, URL string
	Commit    plumbing.Hash
}

// Submodules lists those of a commit.
func Submodules(store *filesystem.Storage, commit plumbing.Hash) (submodules []Submodule, _ error) {
	var urls map[string]string
	err := eachFile(store, commit, func(name string, entry object.TreeEntry) error {
		if entry.Mode == filemode.Submodule {
			submodules = append(submodules, Submodule{Path: name, Commit: entry.Hash})
		} else if name == ".gitmodules" {
			content, err := smallBlob(store, entry.Hash, maxSettingsBytes)
			urls = SubmoduleURLs([]byte(content))
			return err
		}
		return nil
	})
	for i := range submodules {
		submodules[i].URL = urls[submodules[i].Path]
	}
	return submodules, err
}

// SubmoduleURLs reads a .gitmodules file as far as it can, and gives the addresses by path.
func SubmoduleURLs(gitmodules []byte) map[string]string {
	parsed, urls := config.New(), map[string]string{}
	_ = config.NewDecoder(bytes.NewReader(bytes.TrimPrefix(gitmodules, []byte("\uFEFF")))).Decode(parsed) // the rest then has no address
	for _, submodule := range parsed.Section("submodule").Subsections {
		urls[path.Clean(submodule.Option("path"))] = submodule.Option("url")
	}
	return urls
}

// LFSFile is a path that a commit keeps in Git LFS.
type LFSFile struct {
	Path string
	gitcli.LFSPointer
}

// LFSFiles lists those of a commit.
func LFSFiles(store *filesystem.Storage, commit plumbing.Hash) (found []LFSFile, _ error) {
	var attributes []changeset.Entry
	err := eachFile(store, commit, func(name string, entry object.TreeEntry) error {
		if path.Base(name) != ".gitattributes" || !entry.Mode.IsRegular() {
			return nil
		}
		content, err := smallBlob(store, entry.Hash, maxSettingsBytes)
		attributes = append(attributes, changeset.Entry{Path: name, Mode: changeset.Regular, Data: []byte(content)})
		return err
	})
	if err != nil {
		return nil, err
	}
	inLFS := changeset.SentToLFS(attributes)
	err = eachFile(store, commit, func(name string, entry object.TreeEntry) error {
		if entry.Mode == filemode.Submodule || !inLFS(name) {
			return nil
		}
		content, err := smallBlob(store, entry.Hash, gitcli.MaxLFSPointerBytes)
		if pointer, ok := gitcli.ParseLFSPointer(content); ok {
			found = append(found, LFSFile{name, pointer})
		}
		return err
	})
	return found, err
}

// smallBlob is empty for one past the limit.
func smallBlob(store *filesystem.Storage, hash plumbing.Hash, limit int64) (string, error) {
	if size, err := store.EncodedObjectSize(hash); err != nil || size > limit {
		return "", err
	}
	blob, err := object.GetBlob(store, hash)
	if err != nil {
		return "", err
	}
	return (&object.File{Blob: *blob}).Contents()
}
