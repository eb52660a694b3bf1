package snapshot

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

// A hold keeps paths as they were when it began. It compares the files themselves and not git's view of them, which
// ignore rules and attributes can change. Its copies are in the shadow, so in a person's checkout it outlasts a crash.

const (
	maxHeldFiles = 200_000
	maxHeldBytes = 4 << 30
	holdVersion  = "held-v1"
)

// hold is also stored, with gob, which keeps a name that is not UTF-8.
type hold struct {
	Files   map[string]heldFile
	Folders map[string]fs.FileMode

	globs Globs
	dir   string
	// seen spares reading a file whose times have not changed.
	seen overlay
	// listed does the same for folders.
	listed listing
}

type heldFile struct {
	Mode fs.FileMode
	Sum  [sha256.Size]byte
	Link string
	// Opaque marks what could not be copied, such as a socket. It is left alone.
	Opaque bool
}

// Hold puts back what has changed under each of the holds that stand, and lists it for each. It begins those that
// are new, and ends all that are not named.
func (r *Repo) Hold(wanted []Globs) (putBack [][]string, err error) {
	standing := map[string]*hold{}
	for _, globs := range wanted {
		name := fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(globs, "\x00"))))
		h, paths := r.holds[name], []string(nil)
		if h == nil {
			h = standing[name]
		}
		if h == nil {
			h, err = r.openHold(globs, filepath.Join(r.inShadow(holdVersion), name))
		}
		if err == nil {
			paths, err = r.putBack(h)
		}
		if err != nil {
			return nil, err
		}
		standing[name], putBack = h, append(putBack, paths)
	}
	r.holds = standing
	stored, _ := os.ReadDir(r.inShadow(holdVersion)) // there is none before the first hold
	for _, entry := range stored {
		if dir := filepath.Join(r.inShadow(holdVersion), entry.Name()); standing[entry.Name()] == nil {
			os.Remove(filepath.Join(dir, "list")) // first, so that a crash leaves no list without its copies
			err = errors.Join(err, os.RemoveAll(dir))
		}
	}
	return putBack, err
}

func (r *Repo) openHold(globs Globs, dir string) (*hold, error) {
	h := &hold{Files: map[string]heldFile{}, Folders: map[string]fs.FileMode{}, globs: globs, dir: dir, seen: overlay{}}
	list := filepath.Join(dir, "list")
	if stored, err := os.ReadFile(list); err == nil && !r.Disposable {
		return h, gob.NewDecoder(bytes.NewReader(stored)).Decode(h)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	paths := r.matching(h)
	if r.tooMuchToHold(paths) {
		return nil, fmt.Errorf("%.200q covers over %d files or %d GiB; narrow it", globs, maxHeldFiles, maxHeldBytes>>30)
	}
	for _, path := range paths {
		file := r.lookHeld(h, path)
		h.Files[path] = file
		if !file.Opaque && file.Link == "" {
			if err := copyFile(filepath.Join(r.Dir, path), h.copyOf(file)); err != nil {
				return nil, err
			}
		}
		for folder := filepath.Dir(path); folder != "." && h.Folders[folder] == 0; folder = filepath.Dir(folder) {
			if info, err := os.Lstat(filepath.Join(r.Dir, folder)); err == nil {
				h.Folders[folder] = info.Mode()
			}
		}
	}
	var stored bytes.Buffer
	if err := gob.NewEncoder(&stored).Encode(h); err != nil {
		return nil, err
	}
	return h, files.Write(list, stored.Bytes())
}

func (r *Repo) tooMuchToHold(paths []string) bool {
	var total int64
	for _, path := range paths {
		if total += r.sizeOf(path); total > maxHeldBytes {
			return true
		}
	}
	return len(paths) > maxHeldFiles
}

func (h *hold) copyOf(file heldFile) string {
	return filepath.Join(h.dir, hex.EncodeToString(file.Sum[:]))
}

func (r *Repo) lookHeld(h *hold, path string) heldFile {
	now, err := r.look(path, h.seen[path])
	h.seen[path] = now
	return heldFile{Mode: now.mode, Sum: now.sum, Link: now.text, Opaque: err != nil || now.kind == kindGone}
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	dest, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(dest, source)
	return errors.Join(err, dest.Close())
}
