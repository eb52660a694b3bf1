package snapshot

import (
	"io/fs"
	"os"
	"path/filepath"
)

// view is what all parts of a Repo share: the files, git with the workspace's own folder, and git with the shadow.
type view struct {
	Place
	work        workdir
	own, shadow git
	origin      Origin
}

func (v *view) inShadow(name string) string { return filepath.Join(v.Shadow, name) }

const scratchIndex = "scratch-index"

// emptyIndex returns the shadow with an index of its own.
func (v *view) emptyIndex() git {
	index := v.inShadow(scratchIndex)
	os.Remove(index)
	os.Remove(index + ".lock")
	return v.shadow.with("GIT_INDEX_FILE=" + index)
}

// tempFile has no name, so it goes when it is closed.
func (v *view) tempFile() (*os.File, error) {
	file, err := os.CreateTemp(v.Shadow, "temp")
	if err == nil {
		os.Remove(file.Name())
	}
	return file, err
}

func setOf(members []string) map[string]bool {
	set := make(map[string]bool, len(members))
	for _, member := range members {
		set[member] = true
	}
	return set
}

// covers reports whether set has path, or one of its folders with a closing slash.
func covers(set map[string]bool, path string) bool {
	for at := range len(path) {
		if path[at] == '/' && set[path[:at+1]] {
			return true
		}
	}
	return set[path]
}

// workdir is the workspace's folder, read without git. Its methods take paths from there.
type workdir string

func (d workdir) at(path string) string { return filepath.Join(string(d), path) }

// sizeOf is 0 for what is not there.
func (d workdir) sizeOf(path string) int64 {
	info, err := os.Lstat(d.at(path))
	if err != nil {
		return 0
	}
	return info.Size()
}

func (d workdir) isFolder(path string) bool {
	info, err := os.Lstat(d.at(path))
	return err == nil && info.IsDir()
}

// lstatFile returns nil for a folder, and for a path that is missing or lies beyond a link.
func (d workdir) lstatFile(path string) fs.FileInfo {
	info, err := os.Lstat(d.at(path))
	if err != nil || info.IsDir() || !d.isRealFolder(filepath.Dir(path)) {
		return nil
	}
	return info
}

// isRealFolder reports whether path is a folder that no link leads to.
func (d workdir) isRealFolder(path string) bool {
	return path == "." || d.isFolder(path) && d.isRealFolder(filepath.Dir(path))
}

func (d workdir) isRepository(path string) bool {
	_, err := os.Lstat(filepath.Join(string(d), path, gitFolder))
	return err == nil && d.isFolder(path)
}
