package furnish

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/surehand-dev/surehand/runner/text"
)

const (
	// carried is where a container keeps, for its snapshot, what an engine leaves out of one.
	carried      = ownDir + "/carried"
	sharedMemory = "/dev/shm"
)

// engineFiles are mounted anew in each container.
var engineFiles = []string{"hosts", "resolv.conf"}

// PackScript copies the volumes, shared memory and the engine's files to where a snapshot has them.
func PackScript(volumes []string) string {
	script := []string{"set -e", "mkdir " + carried}
	for _, name := range engineFiles {
		script = append(script, fmt.Sprintf("cat /etc/%s >%s/%[1]s", name, carried))
	}
	for i, volume := range append([]string{sharedMemory}, volumes...) {
		script = append(script, fmt.Sprintf("cp -a %s/. %s/%d", text.ShellWord(volume), carried, i))
	}
	return strings.Join(script, "\n")
}

// UnpackScript is PackScript's reverse for the folders, in a container that was started from the snapshot.
func UnpackScript(volumes []string) string {
	script := []string{"set -e", "shopt -s dotglob"}
	for i, volume := range append([]string{sharedMemory}, volumes...) {
		// The engine has filled it from the image. A volume within it cannot be removed, but is filled again.
		script = append(script, fmt.Sprintf("rm -rf %s/* 2>/dev/null || true; cp -a %s/%d/. %[1]s", text.ShellWord(volume), carried, i))
	}
	return strings.Join(script, "\n")
}

// Resume stands in for Prepare in a container that was started from a snapshot.
func Resume() (err error) {
	for _, name := range engineFiles {
		content, readErr := os.ReadFile(carried + "/" + name)
		err = errors.Join(err, readErr, edit("/etc/"+name, func(string) string { return string(content) }))
	}
	return errors.Join(err, os.WriteFile(setupMark, nil, 0o644))
}
