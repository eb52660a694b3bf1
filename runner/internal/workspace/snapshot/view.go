package snapshot

import (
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

// scratchIndex returns the shadow with an index of its own, which starts as a copy of Start's.
func (v *view) scratchIndex() (git, error) {
	return v.emptyIndex(), copyIndex(v.inShadow("index"), v.inShadow("scratch-index"))
}

func (v *view) emptyIndex() git {
	index := v.inShadow("scratch-index")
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
