package files

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/surehand-dev/surehand/runner/internal/failpoint"
)

// TempPrefix starts the name of a write in progress, which only a crash leaves behind.
const TempPrefix = ".surehand-tmp-"

// Write replaces a file's content in one step, so that a crash or a full disk leaves the old content or the new.
// It keeps the file's mode and owner, and writes through a link.
func Write(path string, content []byte) error {
	return WriteFrom(path, func(out io.Writer) error {
		_, err := out.Write(content)
		return err
	})
}

// WriteFrom is Write for content that comes as a stream.
func WriteFrom(path string, write func(io.Writer) error) error {
	path = Resolve(path)
	old, statErr := os.Stat(path)
	mode := fs.FileMode(0o666)
	if statErr == nil {
		if err := needRegular(path, old); err != nil {
			return err
		}
		mode = 0o600 // until it has the old file's
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	temp, err := os.OpenFile(filepath.Join(filepath.Dir(path), TempPrefix+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	err = write(temp)
	if statErr == nil {
		err = errors.Join(err, Inherit(temp, old, old.Mode()))
	}
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	failpoint.ReachWithParent("writing-"+filepath.Base(path), 0)
	return os.Rename(temp.Name(), path)
}

// Inherit gives file the group and the owner of old, as far as this user may, and then mode's permissions.
func Inherit(file *os.File, old fs.FileInfo, mode fs.FileMode) error {
	if owner, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(-1, int(owner.Gid))
		_ = file.Chown(int(owner.Uid), -1)
	}
	return file.Chmod(mode.Perm())
}

// RemoveTemps clears away what writes in dir have left behind. None may be under way.
func RemoveTemps(dir string) {
	entries, _ := os.ReadDir(dir) // a folder that was never made has none
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), TempPrefix) {
			os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}
