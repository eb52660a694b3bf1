package probe

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// maxBytes bounds what is read for one plan, which is made while the command waits.
const maxBytes = 256 << 20

var errTooLarge = fmt.Errorf("it is larger than %d MiB", maxBytes>>20)

// content stands for what a file contains. The zero value is no file.
type content struct {
	Size   int64  `json:"size,omitempty"`
	SHA256 string `json:"sha256,omitempty"`
}

// file is one that the call changes. After is nil where only running the call would tell.
type file struct {
	Path   string   `json:"path"`
	Before content  `json:"before"`
	After  *content `json:"after,omitempty"`
}

func (f file) settle(name string) Finding {
	now, err := measure(f.Path)
	switch {
	case err != nil:
		return Finding{Unclear, fmt.Sprintf("%s cannot be compared: %v", name, err)}
	case now == f.Before && f.After != nil && now == *f.After:
		return Finding{State: moot}
	case now == f.Before:
		return Finding{NotLanded, name + " is as it was before"}
	case f.After == nil:
		return Finding{Unclear, fmt.Sprintf("%s has changed (%s before, %s now), but nothing shows whether the call finished with it", name, f.Before, now)}
	case now != *f.After:
		return Finding{Unclear, fmt.Sprintf("%s (%s) is neither as it was (%s) nor as the call would leave it (%s): it was written in part, or changed since",
			name, now, f.Before, *f.After)}
	case now == content{}:
		return Finding{Landed, name + " is gone"}
	}
	return Finding{Landed, fmt.Sprintf("%s was written in full (%s)", name, now)}
}

func (c content) String() string {
	switch {
	case c == content{}:
		return "no file"
	case c.Size == 1:
		return "1 byte"
	}
	return fmt.Sprintf("%d bytes", c.Size)
}

// sizeOf looks before anything is opened, since opening a pipe would wait for ever.
func sizeOf(path string) (size int64, exists bool, err error) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return 0, false, nil
	case err != nil:
		return 0, false, err
	case !info.Mode().IsRegular():
		return 0, false, errors.New("it is not a plain file")
	case info.Size() > maxBytes:
		return 0, false, errTooLarge
	}
	return info.Size(), true, nil
}

func measure(path string) (content, error) {
	if _, exists, err := sizeOf(path); !exists {
		return content{}, err
	}
	return digest(path, "")
}

// digest is for the file at path, if there is a path, followed by text.
func digest(path, text string) (content, error) {
	hash, size := sha256.New(), int64(0)
	if path != "" {
		opened, err := os.Open(path)
		if err != nil {
			return content{}, err
		}
		defer opened.Close()
		size, err = io.Copy(hash, io.LimitReader(opened, maxBytes+1))
		if err != nil {
			return content{}, err
		}
	}
	size += int64(len(text))
	if size > maxBytes {
		return content{}, errTooLarge
	}
	_, err := io.WriteString(hash, text)
	return content{size, hex.EncodeToString(hash.Sum(nil))}, err
}
