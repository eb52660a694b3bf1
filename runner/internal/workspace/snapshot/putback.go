package snapshot

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

// Displaced is the folder in the shadow that keeps what a hold overwrote in a person's checkout: it may have been theirs.
const Displaced = "displaced"

// putBack returns the paths that differed, in order.
func (r *Repo) putBack(h *hold) (paths []string, err error) {
	root, err := os.OpenRoot(r.Dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for _, folder := range slices.Sorted(maps.Keys(h.Folders)) {
		if info, err := root.Lstat(folder); err == nil && info.IsDir() && info.Mode() != h.Folders[folder] && root.Chmod(folder, h.Folders[folder]) == nil {
			paths = append(paths, folder+"/")
		}
	}
	var added, altered []string
	present := setOf(r.matching(h))
	for path := range present {
		if _, held := h.Files[path]; !held {
			added = append(added, path)
		}
	}
	for path, file := range h.Files {
		if !file.Opaque && (!present[path] || r.lookHeld(h, path) != file) {
			altered = append(altered, path)
		}
	}
	if err := r.keepDisplaced(slices.Concat(added, altered)); err != nil {
		return nil, err
	}
	writer := &layDown{root: root, folders: map[string]bool{".": true}}
	for _, path := range added {
		err = errors.Join(err, writer.remove(path))
	}
	for _, path := range altered {
		err = errors.Join(err, h.lay(writer, path))
	}
	for folder := range writer.folders {
		if mode, held := h.Folders[folder]; held {
			_ = root.Chmod(folder, mode) // it may have been made anew; one that is not ours has not changed
		}
	}
	paths = slices.Concat(paths, added, altered)
	slices.Sort(paths)
	return paths, err
}

func (h *hold) lay(writer *layDown, path string) error {
	file := h.Files[path]
	delete(h.seen, path)
	if file.Link != "" {
		return writer.all(overlay{path: textLayer(kindLink, file.Link)})
	}
	content, err := os.Open(h.copyOf(file))
	if err != nil {
		return fmt.Errorf("the copy of %q is gone: %w", path, err)
	}
	defer content.Close()
	// It is written beside its place, so that a crash or a full disk cuts nothing short.
	temp := filepath.Join(filepath.Dir(path), files.TempPrefix+"held")
	defer func() { _ = writer.root.Remove(temp) }() // it is gone once renamed
	writer.pieces = map[string][]io.Reader{temp: {content}}
	written := overlay{temp: {state: state{kind: kindFile, mode: file.Mode}}}
	if err := writer.all(written); err != nil {
		return err
	}
	if written[temp].sum != file.Sum {
		return fmt.Errorf("the copy of %q has been changed too", path)
	}
	if info, err := writer.root.Lstat(path); err == nil && info.IsDir() {
		if err := writer.root.RemoveAll(path); err != nil {
			return err
		}
	}
	return writer.root.Rename(temp, path)
}

func (r *Repo) keepDisplaced(paths []string) error {
	if r.Disposable {
		return nil
	}
	dir := filepath.Join(r.inShadow(Displaced), time.Now().UTC().Format("20060102T150405.000000"))
	for _, path := range paths {
		file, kept := filepath.Join(r.Dir, path), filepath.Join(dir, path)
		if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(kept), 0o700); err != nil {
			return err
		}
		if err := copyFile(file, kept); err != nil && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return nil
}
