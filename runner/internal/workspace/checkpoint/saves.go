package checkpoint

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/surehand-dev/surehand/internal/disk"
)

// Saves is a folder of workspace saves, each named by its hash. The ledger lists the ones that count.
type Saves string

// In locates the saves in a task's own folder.
func In(stateDir string) Saves { return Saves(filepath.Join(stateDir, "saves")) }

// Add returns the name of what write wrote, once that is on disk, or "" if write found no change.
func (s Saves) Add(write func(io.Writer) (changed bool, err error)) (string, error) {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(string(s), "new-")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	sum := sha256.New()
	if changed, err := write(io.MultiWriter(file, sum)); err != nil || !changed {
		return "", err
	}
	name := hex.EncodeToString(sum.Sum(nil))
	if err := errors.Join(file.Sync(), os.Rename(file.Name(), filepath.Join(string(s), name))); err != nil {
		return "", err
	}
	return name, disk.SyncFolder(string(s))
}

// Import takes in the saves of a checkpoint.
func (s Saves) Import(paths []string) error {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return err
	}
	for _, path := range paths {
		absolute, err := filepath.Abs(path)
		if err == nil {
			err = os.Symlink(absolute, filepath.Join(string(s), filepath.Base(path)))
		}
		if err != nil && !errors.Is(err, os.ErrExist) {
			return err
		}
	}
	return nil
}

// Paths locates saves by name.
func (s Saves) Paths(names []string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = string(s) + string(filepath.Separator) + name
	}
	return paths
}

// Verify demands that each save is there, with the content that the ledger recorded.
func (s Saves) Verify(names []string) error {
	buffer := make([]byte, 32<<10)
	for _, name := range names {
		if strings.Trim(name, "0123456789abcdef") != "" {
			return fmt.Errorf("the ledger names a save %.80q, which is no hash", name)
		}
		file, err := os.Open(filepath.Join(string(s), name))
		if err != nil {
			return fmt.Errorf("a save is missing: %w", err)
		}
		sum := sha256.New()
		_, err = io.CopyBuffer(sum, struct{ io.Reader }{file}, buffer)
		file.Close()
		if err != nil {
			return err
		}
		if hex.EncodeToString(sum.Sum(nil)) != name {
			return fmt.Errorf("the save %s was cut short or changed", file.Name())
		}
	}
	return nil
}
