package namespaces

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

func (l Layered) isOverlay() bool { return l.Shown || l.Kept != "" }

// workOf is the scratch folder that an overlay needs beside its layer.
func (l Layers) workOf(i int) string { return l.Of(i) + ".work" }

// make creates the layers, with a whiteout for each hidden path. Nothing inside the sandbox can remove one.
func (l Layers) make(view View) error {
	if err := os.MkdirAll(string(l), 0o700); err != nil {
		return err
	}
	for i, folder := range view.Layered {
		err := os.Mkdir(l.Of(i), 0o755)
		if folder.isOverlay() {
			err = errors.Join(err, os.Mkdir(l.workOf(i), 0o700))
		}
		for _, name := range folder.Hidden {
			path := filepath.Join(l.Of(i), name)
			if folder.Kept == "" { // otherwise that has it, or what setup has put in its place
				err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), unix.Mknod(path, unix.S_IFCHR, 0))
			}
		}
		if err == nil {
			err = Give(l.Of(i))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Give makes a tree the sandbox user's. No command may be running in it.
func Give(dir string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Lchown(path, standIn, standIn))
	})
}

// Emptied reports whether commands have deleted all that an overlay's folder had. layer is what they wrote there.
func (l Layered) Emptied(layer string) bool {
	entries, err := os.ReadDir(l.Path)
	for _, entry := range entries {
		if info, err := os.Lstat(filepath.Join(layer, entry.Name())); err != nil || info.Mode()&fs.ModeCharDevice == 0 {
			return false
		}
	}
	return err == nil
}
