package files

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
)

// TempPrefix starts the name of a write in progress, which only a crash leaves behind.
const TempPrefix = ".surehand-tmp-"

// Write replaces a file's content in one step, so that a crash leaves the old content or the new.
// It keeps the file's mode, and writes through a link.
func Write(path string, content []byte) error {
	path = Resolve(path)
	info, statErr := os.Stat(path)
	if statErr == nil {
		if err := needRegular(path, info); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	temp, err := os.OpenFile(filepath.Join(filepath.Dir(path), TempPrefix+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(content)
	if statErr == nil {
		err = errors.Join(err, temp.Chmod(info.Mode().Perm()))
	}
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}
