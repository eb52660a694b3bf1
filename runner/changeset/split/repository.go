package split

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"github.com/surehand-dev/surehand/runner/changeset"
)

// These limit the text that is looked into: one version of a file, and both versions of all. Other files are taken whole, by their paths.
const (
	maxTextBytes      = 2 << 20
	maxTextBytesInAll = 16 << 20
)

// repository reads files as they are before and after the change.
type repository struct {
	base    fs.FS
	entries []changeset.Entry
	// err is the first failure to read. An answer that lacks a file must not be used.
	err error
}

func newRepository(change *changeset.Set, base fs.FS) *repository {
	byPath := func(a, b changeset.Entry) int { return strings.Compare(a.Path, b.Path) }
	return &repository{base: base, entries: slices.SortedStableFunc(slices.Values(change.Entries), byPath)}
}

func (r *repository) stat(name string) fs.FileInfo {
	if !fs.ValidPath(name) {
		return nil
	}
	info, err := fs.Lstat(r.base, name)
	if err != nil {
		r.note(name, err)
		return nil
	}
	return info
}

func (r *repository) note(name string, err error) {
	if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) && !errors.Is(err, syscall.ENAMETOOLONG) && !errors.Is(err, fs.ErrInvalid) {
		r.err = cmp.Or(r.err, fmt.Errorf("cannot read %q of the base commit: %w", name, err))
	}
}

func (r *repository) inBase(name string) bool { return r.stat(name) != nil }

// before is a file's text in the base. It is not ok for a file that is missing, binary or too large.
func (r *repository) before(name string) (text string, ok bool) {
	info := r.stat(name)
	if info == nil || !info.Mode().IsRegular() || info.Size() > maxTextBytes {
		return "", false
	}
	data, err := fs.ReadFile(r.base, name)
	if err != nil {
		r.note(name, err)
		return "", false
	}
	return asText(data)
}

// after is like before, with the change made.
func (r *repository) after(name string) (text string, ok bool) {
	i, changed := slices.BinarySearchFunc(r.entries, name, func(e changeset.Entry, name string) int { return strings.Compare(e.Path, name) })
	if !changed {
		return r.before(name)
	}
	if mode := r.entries[i].Mode; mode != changeset.Regular && mode != changeset.Executable {
		return "", false
	}
	return asText(r.entries[i].Data)
}

// namesIn lists a folder of the base.
func (r *repository) namesIn(folder string) (names []string) {
	if info := r.stat(folder); info == nil || !info.IsDir() {
		return nil
	}
	entries, err := fs.ReadDir(r.base, folder)
	if err != nil {
		r.note(folder, err)
	}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func asText(data []byte) (text string, ok bool) {
	if len(data) > maxTextBytes || changeset.IsBinary(data) {
		return "", false
	}
	return string(data), true
}
