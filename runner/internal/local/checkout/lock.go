// Package checkout looks after a person's own checkout: who works in it, which branch it is on, and what a crash left there.
package checkout

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/surehand-dev/surehand/runner/gitcli"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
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

// momentary is longer than an editor's own git library holds a lock.
const momentary = time.Second

// ClearGitLocks removes the lock files that a killed git has left in dir's repository since a time, and lists them.
// It removes none while a git runs there, or where that cannot be seen.
func ClearGitLocks(dir string, since time.Time) (removed []string) {
	locks := gitLocks(dir, since)
	if len(locks) == 0 {
		return nil
	}
	time.Sleep(momentary)
	if gitMayRun(dir) {
		return nil
	}
	for path, before := range locks {
		now, err := os.Lstat(path)
		if err == nil && now.ModTime().Equal(before.ModTime()) && os.Remove(path) == nil {
			removed = append(removed, path)
		}
	}
	slices.Sort(removed)
	return removed
}

func gitLocks(dir string, since time.Time) map[string]fs.FileInfo {
	locks := map[string]fs.FileInfo{}
	own, common := gitcli.Dir(dir), gitcli.CommonDir(gitcli.Dir(dir))
	for _, root := range slices.Compact([]string{own, common}) {
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case entry.IsDir() && filepath.Dir(path) == root && !slices.Contains([]string{"refs", "logs", "reftable", "modules"}, entry.Name()):
				return filepath.SkipDir
			case root != own && filepath.Dir(path) == root && !slices.Contains([]string{"packed-refs.lock", "config.lock"}, entry.Name()):
				// It is the main worktree's.
			case strings.HasSuffix(path, ".lock"):
				if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && !info.ModTime().Before(since) {
					locks[path] = info
				}
			}
			return nil
		})
	}
	return locks
}

// gitMayRun looks for a git in any worktree of dir's repository. One that waits for an editor has its lock closed.
func gitMayRun(dir string) bool {
	names, _ := filepath.Glob("/proc/[0-9]*/comm") // the pattern is valid
	places := []string{dir, gitcli.CommonDir(gitcli.Dir(dir))}
	for line := range strings.Lines(git(dir, "worktree", "list", "--porcelain")) {
		if place, found := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "worktree "); found {
			places = append(places, place)
		}
	}
	return len(names) == 0 || slices.ContainsFunc(names, func(name string) bool {
		program, _ := os.ReadFile(name) // it may have ended
		cwd, err := os.Readlink(filepath.Join(filepath.Dir(name), "cwd"))
		return string(program) == "git\n" && err == nil && slices.ContainsFunc(places, func(place string) bool { return files.Inside(place, cwd) })
	})
}
