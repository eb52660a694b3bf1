package process

import (
	"bytes"
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// AdoptOrphans makes this process the parent of every descendant whose own parent exits, so that
// setsid and double forks cannot escape Run.
func AdoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// Conceal closes this process's memory, environment and open files to others of the same user.
func Conceal() error { return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) }

func children() []int {
	self := []byte(strconv.Itoa(os.Getpid()))
	return matching("stat", func(stat []byte) bool {
		// The name in brackets may hold anything. The state and the parent come after it.
		fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
		return len(fields) > 1 && bytes.Equal(fields[1], self)
	})
}

// matching lists the processes whose file of that name in /proc satisfies match.
func matching(file string, match func([]byte) bool) []int {
	entries, _ := os.ReadDir("/proc")
	var pids []int
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if content, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file)); err == nil && match(content) {
			pids = append(pids, pid)
		}
	}
	return pids
}
