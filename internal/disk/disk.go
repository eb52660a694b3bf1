// Package disk reads, locks and writes Surehand's own small files.
package disk

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
)

// Head reads up to limit bytes of the file that open gives, which may be a pipe.
func Head(open func(string) (*os.File, error), name string, limit int64) ([]byte, error) {
	file, err := open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

// LockFolder waits until no other process has dir locked. The lock lasts until it is closed or the process dies.
func LockFolder(dir string) (io.Closer, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX); err != nil {
		folder.Close()
		return nil, err
	}
	return folder, nil
}

// SyncFolder makes the names in dir outlast a power cut.
func SyncFolder(dir string) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// WritePrivate replaces a file whole or not at all, and for good. Nobody but its owner can read it at any moment.
// A crash can leave a file beside it whose name starts with tempPrefix.
func WritePrivate(path, tempPrefix string, content []byte) error {
	temp, err := os.CreateTemp(filepath.Dir(path), tempPrefix)
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(content)
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	if err := os.Rename(temp.Name(), path); err != nil {
		return err
	}
	return SyncFolder(filepath.Dir(path))
}
