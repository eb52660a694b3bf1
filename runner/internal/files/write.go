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

// Resolve follows the links in an absolute path, the end of which need not exist yet.
func Resolve(path string) string {
	linksLeft := 40
	return resolve(path, &linksLeft)
}

// resolve shares one count of links with its parents, since a link can lead below itself.
func resolve(path string, linksLeft *int) string {
	for ; *linksLeft > 0; *linksLeft-- {
		if real, err := filepath.EvalSymlinks(path); err == nil {
			return real
		}
		parent := filepath.Dir(path)
		if parent == path {
			break
		}
		path = filepath.Join(resolve(parent, linksLeft), filepath.Base(path))
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if _, err := os.Stat(path); !errors.Is(err, os.ErrNotExist) {
			break // a loop of links
		}
		path = Within(filepath.Dir(path), target)
	}
	return path
}

// Within reads path as relative to dir, unless it is absolute.
func Within(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Inside reports whether the resolved path is dir or lies under it.
func Inside(dir, path string) bool {
	relative, err := filepath.Rel(Resolve(dir), path)
	return err == nil && filepath.IsLocal(relative)
}
