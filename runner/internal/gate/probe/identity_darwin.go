package probe

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// identity is a folder's inode and its time of birth. The device is left out: its number may change on a restart.
func identity(dir string) (string, error) {
	var stat unix.Stat_t
	if err := unix.Stat(dir, &stat); err != nil {
		return "", err
	}
	return fmt.Sprintf("%d@%d.%09d", stat.Ino, stat.Btim.Sec, stat.Btim.Nsec), nil
}
