package snapshot

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// chain is where a workspace stands in its series of saves.
type chain struct {
	// last is the save that the supervisor holds. offered is one that it may or may not have received.
	last, offered *point
	// opened is .git's files before setup. Until they change, saves leave .git to the fresh copy.
	opened overlay
	index  indexReading
	// baseIndex lists the base's files as the index would.
	baseIndex *string
	// gitElsewhere is set where .git only points at the repository, which saves then do not cover.
	gitElsewhere bool
	// suspects is nil while there is no watch, and unwatched counts the saves until one is tried.
	suspects  *suspects
	unwatched int
}

// point is the workspace at one save.
type point struct {
	seal       Seal
	files, git overlay
	// held names git objects that a restore has, with all that they lead to.
	held   map[string]bool
	losses losses
}

func (r *Repo) startChain() (err error) {
	info, err := os.Lstat(filepath.Join(r.Dir, gitFolder))
	if err != nil {
		return err
	}
	c := &chain{gitElsewhere: !info.IsDir(), last: &point{}}
	if c.opened, _, err = r.lookAtGitFiles(nil); err != nil {
		return err
	}
	c.index = indexReading{stamp: r.indexStamp(), sound: true}
	c.last.held = setOf(r.tips(c.opened))
	r.chain = c
	return nil
}

func (r *Repo) needChain() error {
	switch {
	case !r.Disposable:
		return errors.New("only a disposable workspace is saved and restored, never a person's own checkout")
	case r.chain == nil:
		return fmt.Errorf("the workspace is not a fresh copy: check the base out again, and remove %s", r.Shadow)
	case r.origin.Start == "":
		return errors.New("the workspace is saved and restored only after its beginning is recorded")
	}
	if r.chain.last.seal == (Seal{}) {
		r.chain.last.losses.known = setOf(r.origin.Ignored)
	}
	return nil
}

// Save writes how the workspace differs from the save sealed after, which is the last that the caller received.
// It returns no file if nothing differs.
func (r *Repo) Save(after Seal) (save io.ReadCloser, err error) {
	if err := r.needChain(); err != nil {
		return nil, err
	}
	c := r.chain
	if c.offered != nil && c.offered.seal == after {
		c.last = c.offered
	}
	if c.offered = nil; c.last.seal != after {
		return nil, errors.New("the workspace does not stem from the last save")
	}
	now, err := r.lookAtAll()
	if err != nil {
		return nil, err
	}
	if now.files.same(c.last.files) && now.git.same(c.last.git) && now.losses.same(c.last.losses) {
		c.last.files, c.last.git = now.files, now.git // for their newer stamps
		return nil, nil
	}
	file, err := r.tempFile()
	if err != nil {
		return nil, err
	}
	if err := r.writeSave(file, now); err != nil {
		file.Close()
		return nil, err
	}
	c.offered = now
	return file, nil
}

func (r *Repo) lookAtAll() (*point, error) {
	now := &point{held: r.chain.last.held, losses: losses{unkept: map[string]bool{}, stale: map[string]bool{}}}
	s, err := r.quickScan()
	if err == nil {
		err = r.lookAtGit(now)
	}
	if err == nil {
		err = r.lookAtFiles(now, s)
	}
	return now, err
}

func (r *Repo) writeSave(file io.WriterAt, now *point) (err error) {
	last, buffered := r.chain.last, bufio.NewWriter(io.NewOffsetWriter(file, 0))
	w := newSaveWriter(buffered, last.seal)
	w.addText(kindBase, "", r.origin.Head)
	now.losses.write(w, r.origin.Ignored)
	if err := r.writeDifference(w, last.files, now.files); err != nil {
		return err
	}
	if !now.git.same(last.git) {
		if err := errors.Join(r.writeDifference(w, last.git, now.git), r.writeObjects(w, now)); err != nil {
			return err
		}
	}
	if now.seal, err = w.close(); err != nil {
		return err
	}
	return buffered.Flush()
}

// lookAtFiles keeps what differs from Start. Whatever setup changed, and the agent did not, is left to setup.
func (r *Repo) lookAtFiles(now *point, s *scan) error {
	now.files = overlay{}
	for _, entry := range s.set {
		now.files[entry.path] = textLayer(kindGone, "")
	}
	paths := setOf(s.store) // addStaged drops those that the agent untracked, which are still there
	r.addStaged(s, r.chain.index.staged)
	maps.Copy(paths, setOf(s.store))
	for _, entry := range s.set {
		// Besides submodules, this is a submodule that became plain files.
		if entry.mode == gitlinkMode || r.isFolder(entry.path) {
			paths[entry.path] = true
		}
	}
	now.losses.addLeftOut(s.leftOut, r.origin.Ignored)
	kept, tooLarge := r.withinBudget(slices.Collect(maps.Keys(paths)), maxKeptBytes)
	maps.Copy(now.losses.stale, setOf(tooLarge))
	for _, path := range kept {
		var err error
		if r.isFolder(path) && !slices.Contains(s.set, deletion(path)) {
			commit, _ := repoAt(filepath.Join(r.Dir, path)).run("rev-parse", "-q", "--verify", "HEAD") // none if it is empty
			now.files[path] = textLayer(kindSubmodule, commit)
		} else if now.files[path], err = r.look(path, r.chain.last.files[path]); err != nil {
			return err
		}
	}
	return nil
}
