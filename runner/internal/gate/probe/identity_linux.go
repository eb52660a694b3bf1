package probe

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// identity is a folder's inode and, since Linux soon gives an inode out again, its time of birth where that is kept.
// The device is left out: its number may change on a restart.
func identity(dir string) (string, error) {
	var stat unix.Statx_t
	if err := unix.Statx(unix.AT_FDCWD, dir, 0, unix.STATX_INO|unix.STATX_BTIME, &stat); err != nil {
		return "", err
	}
	return fmt.Sprintf("%d@%d.%09d", stat.Ino, stat.Btime.Sec, stat.Btime.Nsec), nil
}
