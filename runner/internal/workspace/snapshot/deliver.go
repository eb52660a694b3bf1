package snapshot

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/surehand-dev/surehand/runner/changeset"
)

const (
	deliveredRef = "refs/surehand/delivered"
	// begunRefs name the deliveries that a crash may have left half made.
	begunRefs = "refs/surehand/begun/"
)

// move is one path that a delivery has to change.
type move struct {
	from, to item
	// seen is the file as it was when it was compared, or nil if there was none.
	seen fs.FileInfo
}

// Deliver brings a change that was made elsewhere into the working files. It touches neither the index nor HEAD.
// If it fails it has changed nothing, and after a crash each file is old or new.
func (r *Repo) Deliver(change *changeset.Set) error {
	err := r.deliver(change)
	// Git gives no cause when it cannot write a working file.
	if err != nil && (errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) ||
		strings.Contains(err.Error(), "No space left") || strings.Contains(err.Error(), "unable to write")) {
		return fmt.Errorf("the disk is full (%w). Free some space, and resume", err)
	}
	return err
}

func (r *Repo) deliver(change *changeset.Set) error {
	commit, err := r.importToShadow(change)
	if err != nil {
		return err
	}
	begun, err := r.shadow.run("for-each-ref", "--format=%(objectname)", begunRefs)
	if err != nil {
		return err
	}
	moves, err := r.movesTo(commit, append(strings.Fields(begun), r.lastDelivered()))
	if err != nil {
		return err
	}
	record := func() error {
		_, err := r.shadow.run("update-ref", deliveredRef, commit)
		return err
	}
	if len(moves) == 0 {
		err = record()
	} else if _, err = r.shadow.run("update-ref", begunRefs+commit, commit); err == nil {
		err = r.land(commit, moves, record)
	}
	if err == nil {
		r.latest = commit
		os.RemoveAll(r.inShadow(begunRefs))
	}
	return err
}

// importToShadow first clears the locks of a git that was killed: nothing else writes the shadow's refs.
func (r *Repo) importToShadow(change *changeset.Set) (string, error) {
	removeNamed(r.inShadow("refs"), func(path string) bool { return strings.HasSuffix(path, ".lock") })
	return importChange(r.shadow, r.origin.Base, change)
}

func (r *Repo) lastDelivered() string {
	if commit, err := r.shadow.run("rev-parse", "-q", "--verify", deliveredRef); err == nil {
		return commit
	}
	return r.origin.Base
}

// Delivered is the change that the latest delivery left in the working files.
func (r *Repo) Delivered() (*Changes, error) { return r.changesTo(r.lastDelivered()) }

// movesTo works out what takes the files to commit. A file may be replaced only if it is as an earlier delivery left it,
// or as in the base, to which the person may have put it back.
func (r *Repo) movesTo(commit string, earlier []string) ([]move, error) {
	open, due := map[string]move{}, map[string]bool{}
	versions := slices.Compact(append(slices.Clone(earlier), r.origin.Base))
	for _, version := range versions {
		changed, err := r.shadow.diff("diff-tree", "-r", version, commit)
		if err != nil {
			return nil, err
		}
		for _, to := range changed {
			open[to.path] = move{to: to, seen: r.lstatFile(to.path)}
			due[to.path] = due[to.path] || slices.Contains(earlier, version)
		}
	}
	if len(open) == 0 {
		return nil, nil
	}
	sparse, err := r.outsideCone()
	if err != nil {
		return nil, err
	}
	var wanted []item
	for _, m := range open {
		wanted = append(wanted, m.to)
	}
	arrived, err := r.onDisk(wanted)
	if err != nil {
		return nil, err
	}
	for path := range arrived {
		if !sparse[path] && !renamedByCase(open, path) {
			delete(open, path)
		}
	}
	var moves []move
	for _, version := range slices.Compact(append(versions, r.origin.Start)) {
		olds, err := r.shadow.diff("diff-tree", "-r", commit, version)
		if err != nil {
			return nil, err
		}
		olds = slices.DeleteFunc(olds, func(old item) bool { return open[old.path].to.path == "" })
		replaceable, err := r.onDisk(olds)
		if err != nil {
			return nil, err
		}
		for _, old := range olds {
			m := open[old.path]
			switch m.from = old; {
			case m.to.mode == gitlinkMode || r.isRepository(old.path):
				continue
			case old.mode == gitlinkMode && m.seen == nil:
			case sparse[old.path] && (old.mode == noMode || m.to.mode == noMode):
				return nil, fmt.Errorf("%s is outside your sparse checkout. Bring it in with `git sparse-checkout add`, and resume", old.path)
			case old.mode == noMode && renamedByCase(open, old.path):
				m.seen = nil
			case !sparse[old.path] && !replaceable[old.path]:
				continue
			}
			moves = append(moves, m)
		}
		for _, m := range moves {
			delete(open, m.to.path)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(open)) {
		if err := r.obstacle(open[path].to, due[path]); err != nil {
			return nil, err
		}
	}
	return moves, r.needRoom(moves)
}

// obstacle says why a path cannot be brought to its new state. One that is not due has been delivered, and edited since.
func (r *Repo) obstacle(to item, due bool) error {
	switch {
	case !due:
		return nil
	case to.mode == gitlinkMode && r.Disposable:
		return moveSubmodule(filepath.Join(r.Dir, to.path), to.object)
	case to.mode == gitlinkMode:
		return fmt.Errorf("it moves the submodule %s to %s, and Surehand leaves your submodules alone. Check that commit out there, and resume", to.path, to.object)
	case r.isRepository(to.path):
		return fmt.Errorf("it removes the submodule %s, and Surehand leaves your submodules alone. Run `git rm` on it, and resume", to.path)
	}
	return editedMeanwhile(to.path)
}

func editedMeanwhile(path string) error {
	return fmt.Errorf("it would overwrite your own change to %s. Undo or move that, and resume", path)
}

// renamedByCase reports whether the file at path is one that is to be deleted, on a disk that ignores letter case.
func renamedByCase(moves map[string]move, path string) bool {
	seen := moves[path].seen
	if seen == nil || !moves[path].to.added {
		return false
	}
	for other, m := range moves {
		if m.to.mode == noMode && m.seen != nil && strings.EqualFold(other, path) && os.SameFile(m.seen, seen) {
			return true
		}
	}
	return false
}

// needRoom refuses a new path where the person has a file in the way, be it one that git ignores.
func (r *Repo) needRoom(moves []move) error {
	deleted := map[string]bool{}
	for _, m := range moves {
		deleted[m.to.path] = m.to.mode == noMode
	}
	for _, m := range moves {
		if m.seen != nil {
			continue
		}
		inTheWay := m.to.path
		for parent := filepath.Dir(inTheWay); parent != "."; parent = filepath.Dir(parent) {
			if r.lstatFile(parent) != nil {
				inTheWay = parent
			}
		}
		if inTheWay == m.to.path && !r.isFolder(inTheWay) {
			continue
		}
		err := filepath.WalkDir(filepath.Join(r.Dir, inTheWay), func(file string, found fs.DirEntry, _ error) error {
			if path, _ := filepath.Rel(r.Dir, file); found != nil && !found.IsDir() && !deleted[path] {
				return fmt.Errorf("it would overwrite your file %s. Move that, and resume", path)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
