// Package tree shows a commit, or what git would keep of a checkout, as an fs.FS.
package tree

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

const (
	// maxLinks is as many as one path may go through.
	maxLinks     = 8
	maxLinkBytes = 4096
)

// entry is a file, a link or a folder. Nothing of it is read until it is asked for.
type entry struct {
	name string
	mode fs.FileMode
	size func() int64
	// open gives a file's content, or a link's target.
	open func() (io.ReadCloser, error)
	// list gives a folder's entries, by name.
	list func() ([]*entry, error)
}

func (e *entry) Name() string               { return e.name }
func (e *entry) Mode() fs.FileMode          { return e.mode }
func (e *entry) Type() fs.FileMode          { return e.mode.Type() }
func (e *entry) IsDir() bool                { return e.mode.IsDir() }
func (e *entry) Info() (fs.FileInfo, error) { return e, nil }
func (e *entry) ModTime() time.Time         { return time.Time{} }
func (e *entry) Sys() any                   { return nil }

func (e *entry) Size() int64 {
	if e.size == nil {
		return 0
	}
	return e.size()
}

func byName(a, b *entry) int { return strings.Compare(a.name, b.name) }

// files follows a link only to another of its own entries.
type files struct{ root *entry }

func (f files) find(name string, links int) (*entry, error) {
	if !fs.ValidPath(name) || links > maxLinks {
		return nil, fs.ErrNotExist
	} else if name == "." {
		return f.root, nil
	}
	at, parts := f.root, strings.Split(name, "/")
	for i, part := range parts {
		if !at.IsDir() {
			return nil, fs.ErrNotExist
		}
		entries, err := at.list()
		if err != nil {
			return nil, err
		}
		index, found := slices.BinarySearchFunc(entries, &entry{name: part}, byName)
		if !found {
			return nil, fs.ErrNotExist
		}
		at = entries[index]
		if at.Type() == fs.ModeSymlink {
			target, err := at.target()
			if err != nil {
				return nil, err
			}
			return f.find(path.Join(path.Join(parts[:i]...), target, path.Join(parts[i+1:]...)), links+1)
		}
	}
	return at, nil
}

func (e *entry) target() (string, error) {
	content, err := e.open()
	if err != nil {
		return "", err
	}
	defer content.Close()
	target, err := io.ReadAll(io.LimitReader(content, maxLinkBytes))
	if path.IsAbs(string(target)) {
		return "", fs.ErrNotExist
	}
	return string(target), err
}

// Stat spares fs.Stat the opening of a file.
func (f files) Stat(name string) (fs.FileInfo, error) {
	found, err := f.find(name, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "stat", Path: name, Err: err}
	}
	return found, nil
}

func (f files) Open(name string) (fs.File, error) {
	found, err := f.find(name, 0)
	opened := &file{entry: found}
	if err == nil && found.IsDir() {
		opened.rest, err = found.list()
	} else if err == nil {
		opened.content, err = found.open()
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return opened, nil
}

// file is an open entry.
type file struct {
	entry   *entry
	content io.ReadCloser
	rest    []*entry
}

func (f *file) Stat() (fs.FileInfo, error) { return f.entry, nil }

func (f *file) Read(into []byte) (int, error) {
	if f.content == nil {
		return 0, errors.New("it is a folder")
	}
	return f.content.Read(into)
}

func (f *file) Close() error {
	if f.content == nil {
		return nil
	}
	return f.content.Close()
}

func (f *file) ReadDir(most int) (entries []fs.DirEntry, _ error) {
	if most > 0 && len(f.rest) == 0 {
		return nil, io.EOF
	}
	for ; len(f.rest) > 0 && (most <= 0 || len(entries) < most); f.rest = f.rest[1:] {
		entries = append(entries, f.rest[0])
	}
	return entries, nil
}
