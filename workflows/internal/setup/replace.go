package setup

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
)

// replaceFile writes a file in one step, so that a crash or a full disk leaves the old content or the new.
// It keeps the file's mode, and writes through a link that stays inside root.
func replaceFile(root *os.Root, name, text string) error {
	old, statErr := root.Stat(name)
	if statErr != nil && !errors.Is(statErr, fs.ErrNotExist) {
		return statErr
	}
	for target, err := root.Readlink(name); err == nil; target, err = root.Readlink(name) { // Stat has refused a loop
		name = path.Dir(name) + "/" + target
	}
	temp := name + ".surehand-tmp-" + rand.Text()
	file, err := root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	defer func() { _ = root.Remove(temp) }() // it is gone once renamed
	_, err = file.WriteString(text)
	if statErr == nil {
		err = errors.Join(err, file.Chmod(old.Mode().Perm()))
	}
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return root.Rename(temp, name)
}
