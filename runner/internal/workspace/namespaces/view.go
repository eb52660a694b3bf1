// Package namespaces runs workers on this machine behind walls that the kernel keeps: new user, mount, process, network,
// IPC and host name namespaces. It needs no root and no other program.
//
// The supervisor starts this program again as the sandbox's first process, the keeper. That builds a root from a View,
// gives up its privileges, proves the walls, and then starts a worker whenever it is asked.
package namespaces

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// Self is where a sandbox has this program.
const Self = "/.surehand/surehand"

// keeperArgs tell the keeper from a worker.
var keeperArgs = []string{"worker", "sandbox"}

// IsKeeper reports whether this process was started as a sandbox's first.
func IsKeeper() bool { return slices.Equal(os.Args[1:], keeperArgs) }

// View is all that a sandbox has of this machine. Its paths are absolute, have no links, and are the same on both sides.
type View struct {
	ReadOnly []string
	Layered  []Layered
	// Links has the target of each symbolic link to make.
	Links map[string]string
	// Files are written anew in each sandbox. One may stand in for a read-only file.
	Files map[string][]byte
	// Absent are paths that the proof must not find.
	Absent []string
	// Workspace is among Layered. Commands can delete and rename what is mounted inside it.
	Workspace string
	Env       []string
}

// Layered is a folder in which commands can write, to a layer that only their sandbox has.
type Layered struct {
	Path string
	// Shown means that the machine's folder lies underneath, without the Hidden paths.
	Shown  bool
	Hidden []string
	// Theirs means that the folder is the person's own. Where that is root, its files count as the sandbox user's.
	Theirs bool
	// Kept, if set, is a layer that an earlier sandbox wrote. It lies between the two.
	Kept string
}

// Layers is the folder on this machine that has all that one sandbox writes.
type Layers string

// Of is the layer of View.Layered[i].
func (l Layers) Of(i int) string { return filepath.Join(string(l), strconv.Itoa(i)) }

// standIn is who commands are where the person is root, whose files must stay closed to them. Systems leave this id unused.
const standIn = 65533

// User gives the ids of commands.
func User() (uid, gid int) {
	if os.Geteuid() == 0 {
		return standIn, standIn
	}
	return os.Geteuid(), os.Getegid()
}

// plan is what the keeper is told.
type plan struct {
	View
	Layers Layers
	// Program is this one's path on the machine.
	Program string
	// UID and GID are the person's.
	UID, GID int
	// Outside has the supervisor's namespaces, by kind.
	Outside map[string]string
}

// The supervisor's words to the keeper, after the plan.
const (
	startWorker = 'w'
	farewell    = 'f'
)
