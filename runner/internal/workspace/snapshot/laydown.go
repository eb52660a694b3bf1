package snapshot

import (
	"crypto/sha256"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// layDown writes overlays into a workspace. Saves come from beside untrusted code, so it cannot leave root.
type layDown struct {
	root   *os.Root
	pieces map[string][]io.Reader
	// folders are known to be real ones, and no links.
	folders map[string]bool
	buffer  []byte
}

// all also fills in the size and sum of each file, which the next save compares with.
func (l *layDown) all(layers overlay) error {
	paths := slices.Sorted(maps.Keys(layers))
	for _, path := range paths {
		if layers[path].kind == kindGone {
			if err := l.remove(path); err != nil {
				return err
			}
		}
	}
	for _, path := range paths {
		var err error
		switch entry := layers[path]; entry.kind {
		case kindSubmodule:
			err = l.makeFolder(path)
		case kindLink:
			err = l.makeRoom(path)
			if err == nil {
				err = l.root.Symlink(entry.text, path)
			}
		case kindFile:
			err = l.makeRoom(path)
			if err == nil {
				layers[path], err = l.write(path, entry)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// remove takes the folders that it leaves empty with it, as git does.
func (l *layDown) remove(path string) error {
	if _, err := l.root.Lstat(path); err != nil {
		return nil
	}
	err := l.root.RemoveAll(path)
	for path = filepath.Dir(path); path != "."; path = filepath.Dir(path) {
		if info, err := l.root.Lstat(path); err != nil || !info.IsDir() || l.root.Remove(path) != nil {
			break
		}
	}
	return err
}

func (l *layDown) makeRoom(path string) error {
	if err := l.makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	return l.root.RemoveAll(path)
}

func (l *layDown) makeFolder(path string) error {
	if l.folders[path] {
		return nil
	}
	err := l.makeFolder(filepath.Dir(path))
	if info, _ := l.root.Lstat(path); err == nil && (info == nil || !info.IsDir()) {
		err = errors.Join(l.root.RemoveAll(path), l.root.Mkdir(path, 0o777))
	}
	l.folders[path] = err == nil
	return err
}

func (l *layDown) write(path string, entry layer) (layer, error) {
	file, err := l.root.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return entry, err
	}
	digest := sha256.New()
	content := io.TeeReader(io.MultiReader(l.pieces[path]...), digest)
	entry.size, err = io.CopyBuffer(io.NewOffsetWriter(file, 0), content, l.buffer)
	entry.sum = [sha256.Size]byte(digest.Sum(nil))
	return entry, errors.Join(err, file.Chmod(entry.mode), file.Close())
}
