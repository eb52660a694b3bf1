package ledger

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// A driver shows that it is alive by holding a file lock. The kernel drops the lock however the process dies,
// and unlike a process id it cannot be reused.

func (l *Ledger) lockDir() string { return l.path + ".locks" }

func (l *Ledger) lockPath(task string, epoch int64) string {
	return filepath.Join(l.lockDir(), fmt.Sprintf("%x.%d", sha256.Sum256([]byte(task)), epoch))
}

func lock(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func locked(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return !errors.Is(err, os.ErrNotExist)
	}
	defer file.Close()
	return syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) != nil
}
