// Package checkout looks after a person's own checkout: who works in it, which branch it is on, and what a crash left there.
package checkout

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/surehand-dev/surehand/runner/gitcli"
)

// ErrBusy means that another task has locked the checkout.
var ErrBusy = errors.New("another task is running in this checkout")

// Lock keeps other tasks out of dir until unlock, or this process's end. It is the kernel's lock on .git itself,
// so it leaves no file, and works whichever state folder each task uses.
func Lock(dir string) (unlock func(), err error) {
	var locked []*os.File
	unlock = func() {
		for _, file := range locked {
			_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN) // a child that is just starting has the file open too
			file.Close()
		}
	}
	for how := syscall.LOCK_EX; ; dir = filepath.Dir(dir) {
		if file, err := os.OpenFile(filepath.Join(dir, ".git"), os.O_RDONLY|syscall.O_NONBLOCK, 0); err == nil {
			locked = append(locked, file)
			// Other errors come from disks that have no such locks.
			if syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB) == syscall.EWOULDBLOCK {
				unlock()
				return nil, ErrBusy
			}
			if own := gitcli.Dir(dir); own != gitcli.CommonDir(own) {
				break // a linked worktree is no part of a checkout that it lies in, as a submodule is
			}
		}
		how = syscall.LOCK_SH
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return unlock, nil
}

// Inherit takes the lock as soon as a displaced driver lets go of it, which one that is frozen may never do.
func Inherit(dir string) (unlock func()) {
	done := make(chan struct{})
	var waiting sync.WaitGroup
	waiting.Go(func() {
		for {
			if unlock, err := Lock(dir); err == nil {
				<-done
				unlock()
				return
			}
			select {
			case <-done:
				return
			case <-time.After(5 * time.Millisecond):
			}
		}
	})
	return func() {
		close(done)
		waiting.Wait()
	}
}
