// Package session carries another agent program's session files from one sandbox to the next, as a chain of deltas.
package session

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

const (
	format = "session/v1"
	// MaxBytes bounds all of a session's files together.
	MaxBytes = 64 << 20
	// maxStoredBytes has room for all of them in base64.
	maxStoredBytes = 2 * MaxBytes
	blockSize      = 4096
)

// Delta lists every file of the session, with the parts that changed since the delta before.
type Delta struct {
	Format string `json:"format"`
	Files  []File `json:"files"`
}

// File is a path from the program's home.
type File struct {
	Path  string `json:"path"`
	Size  int64  `json:"size"`
	Parts []Part `json:"parts,omitempty"`
}

// Part is a run of changed blocks.
type Part struct {
	Offset int64  `json:"offset"`
	Data   []byte `json:"data"`
}

// Folder is a program's home, and what the last delta left in it.
type Folder struct {
	Home string
	// Pattern matches the session's files.
	Pattern string

	blocks map[string][][sha256.Size]byte
}

// Capture returns what has changed since the last Capture.
func (f *Folder) Capture() (Delta, error) {
	home := os.DirFS(f.Home)
	paths, err := doublestar.Glob(home, f.Pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	if err != nil {
		return Delta{}, err
	}
	delta, blocks, total := Delta{Format: format}, map[string][][sha256.Size]byte{}, int64(0)
	for _, path := range paths {
		info, err := fs.Lstat(home, path)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		total += info.Size()
		if total > MaxBytes {
			return Delta{}, fmt.Errorf("its files are over %d MiB", MaxBytes>>20)
		}
		content, err := fs.ReadFile(home, path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return Delta{}, err
		}
		file := File{Path: path, Size: int64(len(content))}
		file.Parts, blocks[path] = changes(content, f.blocks[path])
		delta.Files = append(delta.Files, file)
	}
	f.blocks = blocks
	return delta, nil
}

func changes(content []byte, before [][sha256.Size]byte) (parts []Part, now [][sha256.Size]byte) {
	joined := false
	for block := range slices.Chunk(content, blockSize) {
		i, sum := len(now), sha256.Sum256(block)
		now = append(now, sum)
		changed := i >= len(before) || before[i] != sum
		if changed && !joined {
			parts = append(parts, Part{Offset: int64(i) * blockSize})
		}
		joined = changed
		if changed {
			parts[len(parts)-1].Data = append(parts[len(parts)-1].Data, block...)
		}
	}
	return parts, now
}

// Apply brings the folder from the delta before to this one. Stored deltas come from a sandbox, and are not trusted.
func (f *Folder) Apply(delta Delta) error {
	if delta.Format != format {
		return fmt.Errorf("this release does not know the format %.40q: upgrade Surehand", delta.Format)
	}
	home, err := os.OpenRoot(f.Home)
	if err != nil {
		return err
	}
	defer home.Close()
	kept, total := map[string][][sha256.Size]byte{}, int64(0)
	for _, file := range delta.Files {
		matches, _ := doublestar.Match(f.Pattern, file.Path)
		total += file.Size
		if !matches || file.Size < 0 || file.Size > MaxBytes || total > MaxBytes {
			return fmt.Errorf("%.100q is no session file, or is too large", file.Path)
		}
		if err := file.write(home); err != nil {
			return err
		}
		kept[file.Path] = nil
	}
	for path := range f.blocks {
		if _, stays := kept[path]; !stays {
			err = errors.Join(err, home.Remove(path))
		}
	}
	f.blocks = kept
	return err
}

func (file File) write(home *os.Root) error {
	if err := home.MkdirAll(filepath.Dir(file.Path), 0o700); err != nil {
		return err
	}
	out, err := home.OpenFile(file.Path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	for _, part := range file.Parts {
		if part.Offset < 0 || part.Offset > file.Size-int64(len(part.Data)) {
			err = fmt.Errorf("a part of %.100q lies outside it", file.Path)
		} else if err == nil {
			_, err = out.WriteAt(part.Data, part.Offset)
		}
	}
	return errors.Join(err, out.Truncate(file.Size), out.Close())
}

// Read loads a stored delta.
func Read(path string) (delta Delta, err error) {
	content, whole, err := files.Whole(path, maxStoredBytes)
	if err != nil {
		return delta, err
	}
	if !whole {
		return delta, fmt.Errorf("a stored part of the session is over %d MiB", maxStoredBytes>>20)
	}
	err = json.Unmarshal(content, &delta)
	return delta, err
}
