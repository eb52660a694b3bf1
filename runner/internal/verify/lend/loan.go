package lend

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

// A loan is one ignored file or folder.
type loan struct {
	move Move
	// path is from the repository's root. The copy of source lies at target while it is out, and otherwise at shelf.
	path, source, target, shelf string
	// entries has each folder before what is in it.
	entries       []*entry
	size          extent
	admitted, out bool
}

type entry struct {
	*loan
	// name is empty for the loan itself, and otherwise starts with a slash.
	name string
	kind fs.FileMode
	// made is how its copy was left. It is zero while there is none.
	made stamp
}

// A stamp differs once a file has been written to, replaced or given another mode.
type stamp struct {
	inode                   uint64
	size, modified, changed int64
	mode                    uint32
}

// stampOf is zero for a missing file. Its changed is the status change time, which `touch` cannot set back.
func stampOf(path string) stamp {
	var s unix.Stat_t
	_ = unix.Lstat(path, &s)
	return stamp{s.Ino, s.Size, s.Mtim.Nano(), s.Ctim.Nano(), uint32(s.Mode)}
}

// ChangedAt dates a file by the file system's own clock. It is 0 for a missing one.
func ChangedAt(path string) int64 { return stampOf(path).changed }

func (e *entry) stamp() stamp {
	now := stampOf(e.target + e.name)
	if e.name == "" {
		now.changed = 0 // moving it sets that
	}
	return now
}

// survey lists what path holds, and gives up once that is more than room.
func survey(move Move, path string, since int64, room extent) *loan {
	n := &loan{move: move, path: path, source: filepath.Join(move.From, path), target: filepath.Join(move.To, path)}
	if real := files.Resolve(n.source); !files.Inside(move.From, real) && ChangedAt(n.source) < since {
		n.source = real // a link to where the person keeps these files
	}
	_ = filepath.WalkDir(n.source, func(file string, found fs.DirEntry, err error) error {
		if err != nil || found.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 {
			return nil // what cannot be read cannot serve the check
		}
		n.entries = append(n.entries, &entry{loan: n, name: file[len(n.source):], kind: found.Type()})
		n.size.files++
		if found.Type().IsRegular() {
			n.size.bytes += stampOf(file).size
		}
		if !n.size.fits(room) {
			n.entries = nil
			return filepath.SkipAll
		}
		return nil
	})
	return n
}

// putOut brings the copy into the tree with all its folders, and returns the files and links that it lacks.
func (n *loan) putOut() (missing []*entry, err error) {
	n.out = true
	if os.Rename(n.shelf, n.target) == nil {
		n.sweep()
	} else {
		for _, e := range n.entries {
			e.made = stamp{}
		}
	}
	for _, e := range n.entries {
		switch {
		case e.made != stamp{}:
		case !e.kind.IsDir():
			missing = append(missing, e)
		default:
			if err := os.Mkdir(n.target+e.name, 0o755); err != nil {
				return nil, err
			}
			e.made = e.stamp()
		}
	}
	return missing, nil
}

// sweep removes what a check has added to the copy or changed in it, so that no run sees what another has left.
func (n *loan) sweep() {
	unseen := make(map[string]*entry, len(n.entries))
	for _, e := range n.entries {
		unseen[e.name] = e
	}
	_ = filepath.WalkDir(n.target, func(file string, found fs.DirEntry, err error) error {
		if err != nil {
			return nil // what it hides is copied again
		}
		if e := unseen[file[len(n.target):]]; e != nil && e.isAsMade() {
			delete(unseen, e.name)
			return nil
		}
		files.RemoveTree(file)
		if found.IsDir() {
			return filepath.SkipDir
		}
		return nil
	})
	for _, e := range unseen {
		e.made = stamp{}
	}
}

func (e *entry) isAsMade() bool {
	now := e.stamp()
	return now == e.made || e.kind.IsDir() && now.mode == e.made.mode
}

// Changed names one file that has changed since the agent began, for each of paths that has any. Caches do not count.
func (l *Lender) Changed(paths []string) (changed []string) {
	since := l.since()
	for _, path := range paths {
		_ = filepath.WalkDir(filepath.Join(l.From, path), func(file string, found fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case found.IsDir() && (snapshot.IsCache(file) || slices.Contains([]string{".cache", ".vite", ".vite-temp"}, found.Name())):
				return filepath.SkipDir
			case !found.IsDir() && ChangedAt(file) >= since:
				changed = append(changed, strings.TrimPrefix(file, l.From+"/"))
				return filepath.SkipAll
			}
			return nil
		})
	}
	return changed
}
