//go:build chaos

package failpoint

import (
	"fmt"
	"os"
	"syscall"
)

// Reach sends this process SIGKILL if SUREHAND_KILL_AT is the point, or the point and the effect's number, as ran:2.
func Reach(point string, effect int) {
	if at := os.Getenv("SUREHAND_KILL_AT"); at == point || at == fmt.Sprint(point, ":", effect) {
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	}
}
