package tree

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// File is one path of a commit that is kept elsewhere.
type File struct {
	Path string
	// Mode is git's.
	Mode uint32
	// Read is called at most once. It may give a file that is too large to read a size, and no content.
	Read func() (size int64, content []byte, err error)
}

// Listed is the commit that has these files.
func Listed(list []File) fs.FS {
	return files{&entry{name: ".", mode: fs.ModeDir, list: listing(list)}}
}

func listing(list []File) func() ([]*entry, error) {
	return sync.OnceValues(func() (entries []*entry, _ error) {
		under := map[string][]File{}
		for _, file := range list {
			if name, rest, nested := strings.Cut(file.Path, "/"); nested {
				file.Path = rest
				under[name] = append(under[name], file)
			} else {
				entries = append(entries, file.entry())
			}
		}
		for name, inner := range under {
			entries = append(entries, &entry{name: name, mode: fs.ModeDir, list: listing(inner)})
		}
		slices.SortFunc(entries, byName)
		return entries, nil
	})
}

func (f File) entry() *entry {
	mode, _ := filemode.FileMode(f.Mode).ToOSFileMode() // an unknown mode makes a plain file
	if mode.IsDir() {
		return &entry{name: f.Path, mode: mode, list: listing(nil)} // a submodule
	}
	var size int64
	read := sync.OnceValues(func() (content []byte, err error) {
		size, content, err = f.Read()
		return content, err
	})
	return &entry{name: f.Path, mode: mode,
		size: func() int64 {
			_, _ = read() // open reports a failure
			return size
		},
		open: func() (io.ReadCloser, error) {
			content, err := read()
			if err == nil && int64(len(content)) != size {
				err = errors.New("it is too large to read")
			}
			return io.NopCloser(bytes.NewReader(content)), err
		}}
}
