package namespaces

import (
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

var namespaceKinds = []string{"mnt", "pid", "net", "ipc", "uts"}

func ownNamespaces() map[string]string {
	names := map[string]string{}
	for _, kind := range namespaceKinds {
		names[kind], _ = os.Readlink("/proc/thread-self/ns/" + kind) // the proof takes none for a shared one
	}
	return names
}

// prove looks at the walls with the eyes of the thread from which every command descends.
func (p plan) prove(checkout os.FileInfo) error {
	missing := slices.Concat(p.sharedNamespaces(), privileges(), waysOut(), p.reachableFiles(checkout))
	if len(missing) > 0 {
		return fmt.Errorf("a wall is missing, so nothing was run: %s", strings.Join(missing, "; "))
	}
	return nil
}

func (p plan) sharedNamespaces() (found []string) {
	own := ownNamespaces()
	for _, kind := range namespaceKinds {
		if own[kind] == "" || p.Outside[kind] == "" || own[kind] == p.Outside[kind] {
			found = append(found, "it shares the machine's "+kind+" namespace")
		}
	}
	if self, _ := os.Readlink("/proc/self"); self != "1" {
		found = append(found, "it sees the machine's processes")
	}
	return found
}

func privileges() (found []string) {
	status, _ := os.ReadFile("/proc/thread-self/status") // without it nothing is proven
	const none = "0000000000000000"
	for _, wanted := range []string{"CapPrm:\t" + none, "CapBnd:\t" + none, "CapAmb:\t" + none, "NoNewPrivs:\t1", "Seccomp:\t2"} {
		if !strings.Contains(string(status), "\n"+wanted+"\n") {
			name, _, _ := strings.Cut(wanted, ":")
			found = append(found, "it has privileges ("+name+")")
		}
	}
	if slices.Contains([]int{unix.Getuid(), unix.Geteuid()}, 0) {
		found = append(found, "it is root")
	}
	if err := call(unix.SYS_KEYCTL, unix.KEYCTL_CAPABILITIES, 0, 0); !errors.Is(err, unix.ENOSYS) {
		found = append(found, "it can use keyrings")
	}
	return found
}

func waysOut() (found []string) {
	interfaces, err := net.Interfaces()
	if err != nil || slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp }) {
		found = append(found, "it has a network besides its loopback")
	}
	if terminal, err := unix.Open("/dev/tty", unix.O_RDONLY|unix.O_NOCTTY|unix.O_CLOEXEC, 0); err == nil {
		unix.Close(terminal)
		found = append(found, "it has a terminal")
	}
	return found
}

func (p plan) reachableFiles(checkout os.FileInfo) (found []string) {
	var disk unix.Statfs_t
	for _, path := range append([]string{Self}, p.ReadOnly...) {
		if unix.Statfs(path, &disk) != nil || disk.Flags&unix.ST_RDONLY == 0 {
			found = append(found, path+" is not read-only")
		}
	}
	absent := append([]string{p.Layers.Of(0)}, p.Absent...)
	for _, folder := range p.Layered {
		if folder.Shown && (unix.Statfs(folder.Path, &disk) != nil || disk.Type != unix.OVERLAYFS_SUPER_MAGIC) {
			found = append(found, folder.Path+" has no layer for writes")
		}
		for _, name := range folder.Hidden {
			if folder.Kept == "" { // otherwise setup may have made its own
				absent = append(absent, folder.Path+"/"+name)
			}
		}
	}
	for _, path := range absent {
		if _, err := os.Lstat(path); err == nil {
			found = append(found, path+" exists in it")
		}
	}
	if workspace, err := os.Stat(p.Workspace); err != nil || checkout != nil && os.SameFile(workspace, checkout) {
		found = append(found, "its workspace is not a copy")
	}
	return found
}
