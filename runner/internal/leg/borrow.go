package leg

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/internal/workspace/snapshot"
)

// borrowed lists what a check on a person's machine needs from their checkout, such as node_modules. With a setup
// the copy makes its own. What the agent created and git ignores is never among it.
func (l *Leg) borrowed() []string {
	if !l.inPlace() || len(l.config.Setup) > 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(l.beginning.Ignored), snapshot.IsCache)
}

func (l *Leg) lendIgnored(dir string, paths []string) error {
	for _, path := range paths {
		link := filepath.Join(dir, path)
		if _, err := os.Lstat(link); err == nil || !files.Inside(dir, files.Resolve(link)) {
			continue
		}
		if os.MkdirAll(filepath.Dir(link), 0o777) != nil {
			continue // the change has put a file where its folder was
		}
		if err := os.Symlink(filepath.Join(l.Checkout, path), link); err != nil {
			return err
		}
	}
	return nil
}

// baselineMark is a file that dates the baseline by the file system's own clock.
func (l *Leg) baselineMark() string { return filepath.Join(l.StateDir, "baseline") }

// untouched drops the paths in which a file has changed since the baseline: no such edit is part of the change.
func (l *Leg) untouched(paths []string) []string {
	since := changedAt(l.baselineMark())
	return slices.DeleteFunc(paths, func(path string) bool {
		touched := firstChanged(filepath.Join(l.Checkout, path), since)
		if touched != "" {
			l.note("The check ran without %s, which git ignores, because %s changed "+
				"during the task. If the check needs it, set `setup` to make it.", path, strings.TrimPrefix(touched, l.Checkout+"/"))
		}
		return touched != ""
	})
}

func firstChanged(root string, since int64) (found string) {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // what cannot be read cannot serve the check
		case entry.IsDir() && (snapshot.IsCache(path) || slices.Contains([]string{".cache", ".vite"}, entry.Name())):
			return filepath.SkipDir
		case !entry.IsDir() && changedAt(path) >= since:
			found = path
			return filepath.SkipAll
		}
		return nil
	})
	return found
}

// changedAt is the status change time, which `touch` cannot set back. It is 0 for a missing file.
func changedAt(path string) int64 {
	var status unix.Stat_t
	_ = unix.Lstat(path, &status)
	return status.Ctim.Nano()
}
