package source

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileBytes is the largest file that is read.
const MaxFileBytes = 1 << 20

// Files is a repository's tracked files. It remembers those that could not be read.
type Files struct {
	fs.FS
	Unreadable []Remark
}

// Has reports whether there is a file or folder at path.
func (f *Files) Has(path string) bool {
	_, err := fs.Stat(f.FS, path)
	return err == nil
}

// Text returns a file with no byte order mark and only \n between lines. It is empty if the file is missing or unreadable.
func (f *Files) Text(path string) string {
	file, err := f.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return ""
	} else if err != nil {
		f.CannotRead(path, err)
		return ""
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), MaxFileBytes+1))
	if len(content) > MaxFileBytes {
		err = fmt.Errorf("it is larger than %d MiB", MaxFileBytes>>20)
	}
	if err != nil {
		f.CannotRead(path, err)
		return ""
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content))
}

// CannotRead names a file that could not be read or parsed, once.
func (f *Files) CannotRead(path string, cause error) {
	if !slices.ContainsFunc(f.Unreadable, func(r Remark) bool { return r.Where == path }) {
		f.Unreadable = append(f.Unreadable, Remark{path, cause.Error()})
	}
}
