package snapshot

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/changeset"
)

// Present compares the working files with the base plus change, and lists the paths that differ.
// If there are any, it also returns the change that gives the files as they are.
func (r *Repo) Present(change *changeset.Set) (differ []string, _ *Changes, err error) {
	commit, err := r.importToShadow(change)
	if err != nil {
		return nil, nil, err
	}
	now, _, err := r.capture()
	if err != nil {
		return nil, nil, err
	}
	expected, err := r.shadow.diff("diff-tree", "-r", now, commit)
	if err != nil || len(expected) == 0 {
		return nil, nil, err
	}
	// A capture misses a delivered file that git ignores here.
	same, err := r.onDisk(expected)
	if err != nil {
		return nil, nil, err
	}
	found, err := r.shadow.diff("diff-tree", "-r", commit, now)
	found = slices.DeleteFunc(found, func(entry item) bool { return same[entry.path] })
	if err != nil || len(found) == 0 {
		return nil, nil, err
	}
	for _, entry := range found {
		differ = append(differ, entry.path)
	}
	present, err := r.commitOnto(commit, found)
	if err != nil {
		return nil, nil, err
	}
	changes, err := r.changesTo(present)
	return differ, changes, err
}

// onDisk returns the paths of the items that the working files agree with, line ends and filters allowed for.
func (r *Repo) onDisk(items []item) (map[string]bool, error) {
	same := map[string]bool{}
	var blobs []item
	for _, entry := range items {
		switch {
		case entry.mode == gitlinkMode:
			if head, _ := repoAt(filepath.Join(r.Dir, entry.path)).run("rev-parse", "HEAD"); head == entry.object {
				same[entry.path] = true
			}
		case r.lstatFile(entry.path) == nil:
			if entry.mode == noMode && !r.isRepository(entry.path) {
				same[entry.path] = true
			}
		case entry.isBlob():
			blobs, same[entry.path] = append(blobs, entry), true
		}
	}
	if len(blobs) == 0 {
		return same, nil
	}
	scratch := r.emptyIndex()
	if err := scratch.put(blobs); err != nil {
		return nil, err
	}
	if _, err := scratch.run("update-index", "-q", "--refresh"); err != nil {
		return nil, err
	}
	unlike, err := scratch.run("diff-files", "--name-only", "-z")
	for _, path := range splitNUL(unlike) {
		delete(same, path)
	}
	return same, err
}

// outsideCone lists the files that a sparse checkout tracks, and has not put on disk.
func (r *Repo) outsideCone() (map[string]bool, error) {
	output, err := r.own.run("ls-files", "-t", "-z")
	paths := map[string]bool{}
	for _, record := range splitNUL(output) {
		if path, skipped := strings.CutPrefix(record, "S "); skipped && r.lstatFile(path) == nil {
			paths[path] = true
		}
	}
	return paths, err
}

// lstatFile returns nil for a folder, and for a path that is missing or lies beyond a link.
func (r *Repo) lstatFile(path string) fs.FileInfo {
	info, err := os.Lstat(filepath.Join(r.Dir, path))
	if err != nil || info.IsDir() || !r.isRealFolder(filepath.Dir(path)) {
		return nil
	}
	return info
}

// isRealFolder reports whether path is a folder that no link leads to.
func (r *Repo) isRealFolder(path string) bool {
	return path == "." || r.isFolder(path) && r.isRealFolder(filepath.Dir(path))
}

func (r *Repo) isRepository(path string) bool {
	_, err := os.Lstat(filepath.Join(r.Dir, path, gitFolder))
	return err == nil && r.isFolder(path)
}
