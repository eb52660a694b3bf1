package service

import (
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// asOwnerOf calls look with the file rights of a process's user, if this is root. In a container, only that user may see its open files.
func asOwnerOf(process string, look func()) {
	var status unix.Stat_t
	if os.Geteuid() != 0 || unix.Stat(process, &status) != nil {
		return
	}
	// These calls change one thread alone, and report no failure.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	group, _ := unix.SetfsgidRetGid(int(status.Gid))
	user, _ := unix.SetfsuidRetUid(int(status.Uid))
	look()
	_, _ = unix.SetfsuidRetUid(user)
	_, _ = unix.SetfsgidRetGid(group)
}
