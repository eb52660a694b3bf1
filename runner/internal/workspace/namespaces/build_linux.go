package namespaces

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

var (
	devices     = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"}
	deviceLinks = map[string]string{"/dev/fd": "/proc/self/fd", "/dev/stdin": "/proc/self/fd/0", "/dev/stdout": "/proc/self/fd/1",
		"/dev/stderr": "/proc/self/fd/2", "/dev/ptmx": "pts/ptmx", "/etc/mtab": "/proc/mounts", "/var/run": "/run"}
)

// builder makes the sandbox's root. It gathers every mount while it sees the machine, and attaches them once it no longer
// does, so that no link among the sandbox's files can lead it outside.
type builder struct {
	plan
	// owners is set where the person is root.
	owners *os.File
	mounts []mount
}

type mount struct {
	path string
	tree int
}

func (p plan) build() error {
	b := &builder{plan: p}
	for _, step := range []func() error{b.prepare, b.gather, b.enter, b.attachAll, b.furnish, b.stepAside} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// stage is a place for a mount that goes with the machine's root.
func (b *builder) stage(i int, use string) string {
	return fmt.Sprintf("%s/stage/%s-%d", b.Layers, use, i)
}

func (b *builder) prepare() (err error) {
	stages := filepath.Dir(b.stage(0, ""))
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("cannot part its mounts from the machine's: %w", err)
	}
	// From here on /proc has this namespace's process ids.
	if err := unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return fmt.Errorf("cannot mount /proc: %w", err)
	}
	if os.Geteuid() == 0 {
		b.owners, err = rootAsStandIn()
	}
	return cmp.Or(err, os.Mkdir(stages, 0o700), unix.Mount("tmpfs", stages, "tmpfs", 0, ""))
}

func (b *builder) gather() (failure error) {
	add := func(path string) func(int, error) {
		return func(tree int, err error) {
			if err != nil {
				failure = cmp.Or(failure, fmt.Errorf("cannot show %s: %w", path, err))
			}
			b.mounts = append(b.mounts, mount{path, tree})
		}
	}
	for i, folder := range b.Layered {
		add(folder.Path)(b.layer(i))
	}
	for _, path := range b.ReadOnly {
		add(path)(cloneTree(path, harmless|unix.MOUNT_ATTR_RDONLY, nil))
	}
	for _, path := range devices {
		add(path)(cloneTree(path, unix.MOUNT_ATTR_NOSUID|unix.MOUNT_ATTR_RDONLY, nil))
	}
	add(Self)(b.program())
	uid, gid := User()
	owned := []string{"mode=755", fmt.Sprint("uid=", uid), fmt.Sprint("gid=", gid)}
	add("/etc")(newTree("tmpfs", harmless, owned...))
	add("/dev")(newTree("tmpfs", harmless, owned...))
	add("/dev/shm")(newTree("tmpfs", harmless, "mode=1777"))
	add("/dev/pts")(newTree("devpts", unix.MOUNT_ATTR_NOSUID, "ptmxmode=666", "mode=620"))
	add("/proc")(newTree("proc", harmless))
	// Programs count processors there. The kernel refuses a new one where parts of the machine's are covered.
	if tree, err := newTree("sysfs", harmless|unix.MOUNT_ATTR_RDONLY); err == nil {
		add("/sys")(tree, nil)
	}
	slices.SortStableFunc(b.mounts, func(a, b mount) int { return strings.Compare(a.path, b.path) })
	return failure
}

func (b *builder) program() (tree int, _ error) {
	if info, err := os.Stat(b.Program); err == nil && info.Mode()&0o005 != 0o005 {
		return cloneTree(b.Program, harmless|unix.MOUNT_ATTR_RDONLY, b.owners)
	}
	return cloneTree(b.Program, harmless|unix.MOUNT_ATTR_RDONLY, nil)
}

// enter makes the first mount the root, and drops all of the machine's.
func (b *builder) enter() error {
	root := b.stage(0, "root")
	if b.mounts[0].path != "/" {
		return errors.New("the view has no root")
	}
	if err := cmp.Or(os.Mkdir(root, 0o700), attach(b.mounts[0].tree, root), unix.Chdir(root)); err != nil {
		return err
	}
	if err := unix.PivotRoot(".", "."); err != nil {
		return fmt.Errorf("cannot change to its root: %w", err)
	}
	return cmp.Or(unix.Unmount(".", unix.MNT_DETACH), unix.Chdir("/"), actAsUser())
}

func (b *builder) attachAll() error {
	for _, m := range b.mounts[1:] {
		var status unix.Stat_t
		err := unix.Fstat(m.tree, &status)
		if _, missing := os.Lstat(m.path); missing != nil && status.Mode&unix.S_IFMT == unix.S_IFDIR {
			err = cmp.Or(err, os.MkdirAll(m.path, 0o755))
		} else if missing != nil {
			err = cmp.Or(err, write(m.path, nil))
		}
		if err := cmp.Or(err, attach(m.tree, m.path)); err != nil {
			return fmt.Errorf("cannot mount %s: %w", m.path, err)
		}
	}
	return nil
}

func write(path string, content []byte) error {
	return cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, 0o644))
}

func (b *builder) furnish() error {
	for _, links := range []map[string]string{deviceLinks, b.Links} {
		for path, target := range links {
			// One in a folder that is shown is there already.
			_ = cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.Symlink(target, path))
		}
	}
	for _, path := range slices.Sorted(maps.Keys(b.Files)) {
		if _, err := os.Lstat(path); err != nil {
			if err := write(path, b.Files[path]); err != nil {
				return err
			}
		} else if b.isReadOnly(path) { // any other is the sandbox's own, from its snapshot
			if err := cover(path, b.Files[path]); err != nil {
				return err
			}
		}
	}
	// After stepAside the kernel lists no mounts, and Java needs the list to tell a file's disk.
	mounts, err := os.ReadFile("/proc/self/mounts")
	return cmp.Or(err, cover("/proc/mounts", mounts), cover("/proc/keys", nil), os.MkdirAll("/run", 0o755), os.MkdirAll("/tmp", 0o755),
		os.MkdirAll("/var/tmp", 0o755), os.Chmod("/", 0o555), os.Chmod("/dev", 0o555))
}

func (b *builder) isReadOnly(path string) bool {
	return slices.ContainsFunc(b.ReadOnly, func(dir string) bool { return strings.HasPrefix(path, dir+"/") })
}

// cover mounts other content on a file that cannot be changed.
func cover(path string, content []byte) error {
	const source = "/etc/.cover"
	defer os.Remove(source)
	if err := os.WriteFile(source, content, 0o644); err != nil {
		return err
	}
	tree, err := cloneTree(source, harmless, nil)
	if err == nil {
		err = attach(tree, path)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot cover %s: %w", path, err)
	}
	return nil
}

// stepAside keeps this thread's root, and moves it to a mount namespace without the workspace. The kernel refuses to delete
// a mount point only to those in its own namespace, so `rm -rf node_modules` and `mvn clean` then work. What lies under
// such a mount is the sandbox's own. It also makes commands count as in a chroot, where they get no user namespace.
func (b *builder) stepAside() error {
	root, err := unix.Open("/", unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(root)
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return err
	}
	return cmp.Or(unix.Unmount(b.Workspace, unix.MNT_DETACH), unix.Fchdir(root), unix.Chroot("."))
}
