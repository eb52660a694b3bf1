package files

import (
	"io/fs"
	"os"
	"path/filepath"
)

// RemoveTree also removes read-only folders, such as a Go module cache.
func RemoveTree(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // if this fails, a folder of ours is left over
		}
		return nil
	})
	os.RemoveAll(dir)
}
