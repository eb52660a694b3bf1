package namespaces

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/surehand-dev/surehand/runner/fault"
)

// harmless is set on every mount but the devices.
const harmless = unix.MOUNT_ATTR_NOSUID | unix.MOUNT_ATTR_NODEV

// cloneTree returns a mount of path, attached nowhere. With owners, its files' ids are mapped as in that user namespace.
func cloneTree(path string, attributes uint64, owners *os.File) (tree int, err error) {
	recursive := uint(unix.AT_RECURSIVE)
	wanted := unix.MountAttr{Attr_set: attributes}
	if owners != nil {
		recursive, wanted.Attr_set, wanted.Userns_fd = 0, attributes|unix.MOUNT_ATTR_IDMAP, uint64(owners.Fd())
	}
	tree, err = unix.OpenTree(unix.AT_FDCWD, path, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|recursive)
	if err != nil {
		return -1, err
	}
	return tree, unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH|recursive, &wanted)
}

// newTree returns a new file system, attached nowhere. An option is a word, or NAME=VALUE.
func newTree(kind string, attributes int, options ...string) (tree int, _ error) {
	context, err := unix.Fsopen(kind, unix.FSOPEN_CLOEXEC)
	if err != nil {
		return -1, err
	}
	defer unix.Close(context)
	for _, option := range options {
		if name, value, has := strings.Cut(option, "="); has {
			err = cmp.Or(err, unix.FsconfigSetString(context, name, value))
		} else {
			err = cmp.Or(err, unix.FsconfigSetFlag(context, name))
		}
	}
	if err := cmp.Or(err, unix.FsconfigCreate(context)); err != nil {
		return -1, err
	}
	return unix.Fsmount(context, unix.FSMOUNT_CLOEXEC, attributes)
}

func attach(tree int, path string) error {
	defer unix.Close(tree)
	return unix.MoveMount(tree, "", unix.AT_FDCWD, path, unix.MOVE_MOUNT_F_EMPTY_PATH)
}

// rootAsStandIn returns a user namespace by which root's files are the stand-in's. It takes a process to make one.
func rootAsStandIn() (*os.File, error) {
	ids := []syscall.SysProcIDMap{{ContainerID: 0, HostID: standIn, Size: 1}}
	// Tracing stops it before its first instruction.
	pid, err := syscall.ForkExec("/proc/self/exe", []string{"surehand"}, &syscall.ProcAttr{Sys: &syscall.SysProcAttr{
		Cloneflags: unix.CLONE_NEWUSER, UidMappings: ids, GidMappings: ids, Ptrace: true}})
	if err != nil {
		return nil, err
	}
	defer func() {
		_ = unix.Kill(pid, unix.SIGKILL)
		for status := unix.WaitStatus(0); !status.Signaled(); {
			if _, err := unix.Wait4(pid, &status, 0, nil); err != nil && !errors.Is(err, unix.EINTR) {
				return
			}
		}
	}()
	return os.Open(fmt.Sprintf("/proc/%d/ns/user", pid))
}

// layer returns the mount of a Layered folder. It comes before the sandbox's root is entered.
func (b *builder) layer(i int) (tree int, err error) {
	folder := b.Layered[i]
	if !folder.isOverlay() {
		return cloneTree(b.Layers.Of(i), harmless, nil)
	}
	// Descriptors spare the quoting of paths in options.
	var opened []int
	defer func() {
		for _, descriptor := range opened {
			unix.Close(descriptor)
		}
	}()
	refer := func(path string) string {
		descriptor, failure := unix.Open(path, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		opened, err = append(opened, descriptor), cmp.Or(err, failure)
		return fmt.Sprint("/proc/self/fd/", descriptor)
	}
	var lower []string
	if folder.Kept != "" {
		lower = append(lower, refer(folder.Kept))
	}
	if folder.Shown {
		path, failure := b.asOwn(folder, i)
		err = cmp.Or(err, failure)
		lower = append(lower, refer(path))
	}
	// Without volatile, the sandbox's end would wait for the whole disk to be written.
	options := []string{"lowerdir=" + strings.Join(lower, ":"), "upperdir=" + refer(b.Layers.Of(i)), "workdir=" + refer(b.Layers.workOf(i)), "userxattr", "volatile"}
	if err != nil {
		return -1, err
	}
	tree, err = overlay(b.stage(i, "overlay"), options)
	if err != nil {
		return -1, fault.WithFix(fmt.Errorf("no overlay can be made of it: %w", err),
			"nothing may be mounted inside that folder, and SUREHAND_HOME must be on a local disk, such as ext4, XFS or Btrfs")
	}
	return tree, os.Chmod(b.Layers.workOf(i)+"/work", 0o700) // the kernel closes it even to its owner
}

func overlay(stage string, options []string) (tree int, _ error) {
	if err := cmp.Or(os.Mkdir(stage, 0o700), unix.Mount("overlay", stage, "overlay", 0, strings.Join(options, ","))); err != nil {
		return -1, err
	}
	return cloneTree(stage, harmless, nil)
}

// asOwn returns a path at which the person's folder belongs to the sandbox's user.
func (b *builder) asOwn(folder Layered, i int) (string, error) {
	if b.owners == nil || !folder.Theirs {
		return folder.Path, nil
	}
	tree, err := cloneTree(folder.Path, unix.MOUNT_ATTR_RDONLY, b.owners)
	if err != nil {
		return "", fault.WithFix(fmt.Errorf("its file system cannot show root's files to an ordinary user: %w", err), "run Surehand as an ordinary user")
	}
	stage := b.stage(i, "own")
	return stage, cmp.Or(os.Mkdir(stage, 0o700), attach(tree, stage))
}
