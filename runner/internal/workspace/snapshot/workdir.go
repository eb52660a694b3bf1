package snapshot

import (
	"io/fs"
	"os"
	"path/filepath"
)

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
