package snapshot

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/surehand-dev/surehand/runner/changeset"
)

const deliveredRef = "refs/surehand/delivered"

// Deliver brings a change that was made in a sandbox into a person's checkout. It touches neither the index nor
// HEAD, and changes nothing if that would overwrite an edit made in the meantime.
func (r *Repo) Deliver(change *changeset.Set) error {
	commit, err := importChange(r.shadow, r.origin.Base, change)
	if err != nil {
		return err
	}
	previous, err := r.shadow.run("rev-parse", "-q", "--verify", deliveredRef)
	if err != nil {
		previous = r.origin.Base
	}
	scratch, err := r.scratchIndex()
	if err != nil {
		return err
	}
	// The person may have undone an earlier delivery, and a crash may have left this one half made.
	undone, err := r.onDisk(scratch, previous, r.origin.Base)
	if err != nil {
		return err
	}
	made, err := r.onDisk(scratch, previous, commit)
	if err != nil {
		return err
	}
	if _, err := scratch.run("read-tree", "--reset", previous); err != nil {
		return err
	}
	if err := scratch.put(append(undone, made...)); err != nil {
		return err
	}
	present, err := scratch.run("write-tree")
	if err != nil {
		return err
	}
	if err := r.needRoom(present, commit); err != nil {
		return err
	}
	return scratch.each(
		[]string{"update-index", "-q", "--refresh"},
		[]string{"read-tree", "-m", "-u", present, commit},
		[]string{"update-ref", deliveredRef, commit})
}

// onDisk lists the steps from one commit to another that the working files have taken already.
func (r *Repo) onDisk(scratch git, from, to string) ([]item, error) {
	steps, err := r.shadow.diff("diff-tree", "-r", from, to)
	if err != nil || len(steps) == 0 {
		return nil, err
	}
	if err := scratch.each([]string{"read-tree", "--reset", to}, []string{"update-index", "-q", "--refresh"}); err != nil {
		return nil, err
	}
	unlike, err := scratch.run("diff-files", "--name-only", "-z")
	differs := setOf(splitNUL(unlike))
	return slices.DeleteFunc(steps, func(step item) bool {
		info, err := os.Lstat(filepath.Join(r.Dir, step.path))
		return differs[step.path] || step.mode == gitlinkMode || step.mode == noMode && err == nil && !info.IsDir()
	}), err
}

// needRoom refuses a new path where the person has something already. Git would overwrite that if it is ignored.
func (r *Repo) needRoom(previous, commit string) error {
	changed, err := r.shadow.diff("diff-tree", "-r", previous, commit)
	deleted := map[string]bool{}
	for _, entry := range changed {
		deleted[entry.path] = entry.mode == noMode
	}
	for _, entry := range changed {
		if !entry.added || entry.mode == gitlinkMode {
			continue
		}
		// The walk covers the path itself, or the file that stands where one of its folders must be.
		obstacle := entry.path
		for parent := filepath.Dir(obstacle); parent != "."; parent = filepath.Dir(parent) {
			if info, err := os.Lstat(filepath.Join(r.Dir, parent)); err == nil && !info.IsDir() {
				obstacle = parent
			}
		}
		err = errors.Join(err, filepath.WalkDir(filepath.Join(r.Dir, obstacle), func(file string, found fs.DirEntry, _ error) error {
			if path, _ := filepath.Rel(r.Dir, file); found != nil && !found.IsDir() && !deleted[path] {
				return fmt.Errorf("it would overwrite your file %s", path)
			}
			return nil
		}))
		if err != nil {
			break
		}
	}
	return err
}
