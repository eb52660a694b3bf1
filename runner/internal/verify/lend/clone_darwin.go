package lend

import (
	"os"

	"golang.org/x/sys/unix"
)

func clone(in *os.File, to string) error {
	return unix.Fclonefileat(int(in.Fd()), unix.AT_FDCWD, to, 0)
}
