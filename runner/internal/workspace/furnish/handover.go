package furnish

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
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

const (
	// setupMark dates the start of setup by the file system's own clock.
	setupMark = ownDir + "/prepared"
	// copiers is how many owners change at once. Each change of an image's file waits for the disk, which copies it.
	copiers = 16
)

// A zone says how much of a tree the user gets. Each has all that the one before it has.
type zone int

const (
	// system gives only what setup made and the user could not read otherwise.
	system zone = iota
	// state gives all that setup made.
	state
	// tools also gives the image's folders, so that packages can be added and replaced, and its private files and locks.
	tools
	// caches also gives the image's files that a program might change in place.
	caches
	// whole gives everything.
	whole
)

// standardZones are by path. Any other folder in the root, such as /opt or /go, holds tools.
var standardZones = map[string]zone{
	"/bin": system, "/boot": system, "/etc": system, "/lib": system, "/lib32": system, "/lib64": system, "/libx32": system,
	"/sbin": system, "/usr": system, "/run": state, "/tmp": state, "/var": state, "/nix": state, "/usr/local": tools,
	"/usr/local/go": state, rootHome: caches, ownDir: whole,
}

// keptByRoot are folders that tests expect to be closed to them.
var keptByRoot = []string{"/home", "/media", "/mnt", "/srv", "/var", "/run"}

// Handover describes what the user is to get.
type Handover struct {
	Workspace string
	// Volumes are the image's own. Any other mount is left alone, since it may be a folder of the machine's.
	Volumes []string
	// Variables are those of commands. They name the home, and caches outside it.
	Variables map[string]string
	// AfterSetup means that commands have run, which may have made files anywhere.
	AfterSetup bool
}

// Do adds the ordinary user, and gives it the workspace, the home, the image's tools and what setup made.
func (h Handover) Do() (id int, err error) {
	home := cmp.Or(h.Variables["HOME"], rootHome)
	var mark unix.Stat_t
	mounts, err := os.ReadFile("/proc/self/mountinfo")
	err = errors.Join(err, os.MkdirAll(home, 0o755), unix.Lstat(setupMark, &mark))
	if err != nil {
		return 0, err
	}
	s := survey{zones: h.zones(), foreign: foreignMounts(string(mounts), h.Volumes), since: mark.Ctim.Nano(), afterSetup: h.AfterSetup}
	s.folder("/", tools)
	id, err = addAccount(home)
	if err != nil {
		return 0, err
	}
	return id, give(s.given, id)
}

func (h Handover) zones() map[string]zone {
	zones := map[string]zone{}
	for name, value := range h.Variables {
		isCache := strings.Contains(strings.ToUpper(name), "CACHE") ||
			slices.Contains([]string{"HOME", "GOPATH", "CARGO_HOME", "GRADLE_USER_HOME", "VIRTUAL_ENV"}, name)
		for _, path := range filepath.SplitList(value) {
			if isCache && filepath.IsAbs(path) {
				zones[files.Resolve(path)] = caches
			}
		}
	}
	maps.Copy(zones, standardZones)
	zones[h.Workspace] = whole
	return zones
}

func foreignMounts(mountinfo string, volumes []string) map[string]bool {
	const mountPoint = 4
	foreign := map[string]bool{}
	for line := range strings.Lines(mountinfo) {
		if fields := strings.Fields(line); len(fields) > mountPoint {
			foreign[strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`).Replace(fields[mountPoint])] = true
		}
	}
	for _, volume := range volumes {
		delete(foreign, files.Resolve(volume))
	}
	return foreign
}

// survey lists the paths to give. It changes none, as that would make them look new.
type survey struct {
	zones      map[string]zone
	foreign    map[string]bool
	since      int64
	afterSetup bool
	given      []string
}

// folder reports whether all that is in dir is new.
func (s *survey) folder(dir string, outer zone) (allNew bool) {
	entries, _ := os.ReadDir(dir) // root fails only on what is broken, which the user could not use either
	allNew = true
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		z, named := s.zones[path]
		if !named || outer == whole {
			z = outer
		}
		if s.foreign[path] || !s.afterSetup && z < tools && !s.leadsToZone(path) {
			allNew = false
			continue
		}
		var status unix.Stat_t
		if unix.Lstat(path, &status) != nil {
			continue
		}
		isNew := s.afterSetup && status.Ctim.Nano() >= s.since
		if entry.IsDir() {
			// An old folder is dated anew by each entry that it gains.
			isNew = s.folder(path, z) && isNew
		}
		allNew = allNew && isNew
		if z.gives(entry.Type(), fs.FileMode(status.Mode).Perm(), status.Size, isNew) && !slices.Contains(keptByRoot, path) {
			s.given = append(s.given, path)
		}
	}
	return allNew
}

func (s *survey) leadsToZone(dir string) bool {
	for path, z := range s.zones {
		if z >= tools && strings.HasPrefix(path, dir+"/") {
			return true
		}
	}
	return false
}

func (z zone) gives(kind, mode fs.FileMode, size int64, isNew bool) bool {
	private := mode>>6&^mode&0o5 != 0
	writable, program := mode&0o200 != 0, mode&0o100 != 0
	switch {
	case z == whole:
		return true
	case kind.IsDir() && mode == 0o777 && z < caches:
		return false
	case isNew:
		return z > system || private
	case z < tools:
		return false
	case kind.IsDir():
		return true
	default:
		return kind.IsRegular() && (private || writable && !program && (z == caches || size == 0))
	}
}

func give(paths []string, id int) error {
	var all sync.WaitGroup
	failures := make([]error, copiers)
	for share := range copiers {
		all.Go(func() {
			for _, path := range paths[share*len(paths)/copiers : (share+1)*len(paths)/copiers] {
				var status unix.Stat_t
				if unix.Lstat(path, &status) == nil && int(status.Uid) == id && int(status.Gid) == id {
					continue // a snapshot's file, which even this would copy
				}
				if err := os.Lchown(path, id, id); err != nil && !errors.Is(err, syscall.EROFS) {
					failures[share] = fmt.Errorf("cannot give the user its files: %w", err)
					return
				}
			}
		})
	}
	all.Wait()
	return cmp.Or(failures...)
}
