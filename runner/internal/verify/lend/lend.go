// Package lend gives checks on the host their own copy of what git ignores in a person's checkout.
package lend

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

// These bound what one leg copies.
const (
	MaxBytes = 8 << 30
	MaxFiles = 1_000_000
)

// Lender copies each path once, and moves that copy from check to check, mending only what the last one changed.
type Lender struct {
	Move
	// since is when the agent began, by the file system's clock. Nothing that has changed from then on is copied.
	since func() int64
	// room is what is left of the limits.
	room  extent
	loans map[string]*loan
}

type extent struct{ bytes, files int64 }

func (e extent) fits(room extent) bool { return e.bytes <= room.bytes && e.files <= room.files }

// New lends from checkout to dir, where each check has its tree. Between checks the copies lie beside dir.
func New(checkout, dir string, since func() int64) *Lender {
	room := extent{MaxBytes, MaxFiles}
	var disk unix.Statfs_t
	if unix.Statfs(dir, &disk) == nil {
		room.bytes = min(room.bytes, int64(disk.Bavail/2)*int64(disk.Bsize))
	}
	return &Lender{Move: Move{files.Resolve(checkout), files.Resolve(dir)}, since: since, room: room, loans: map[string]*loan{}}
}

// Lend puts paths into the tree, but for those that it has already. It returns those that are too large.
func (l *Lender) Lend(ctx context.Context, paths []string) (tooLarge []string, err error) {
	since, real := l.since(), realFolders{}
	var wanted []*loan
	for _, path := range paths {
		path = filepath.Clean(path)
		at := filepath.Join(l.To, path)
		if _, err := os.Lstat(at); err == nil || !real.make(filepath.Dir(at)) {
			continue // the change has put something there, or a file or a link where its folder was
		}
		if l.loans[path] == nil {
			l.loans[path] = survey(l.Move, path, since, l.room)
			l.loans[path].shelf = filepath.Join(l.shelves(), strconv.Itoa(len(l.loans)))
		}
		wanted = append(wanted, l.loans[path])
	}
	// The small go first, so that a data set cannot take the room of the dependencies.
	slices.SortStableFunc(wanted, func(a, b *loan) int { return cmp.Compare(a.size.bytes, b.size.bytes) })
	var missing []*entry
	for _, n := range wanted {
		if !l.admit(n) {
			tooLarge = append(tooLarge, n.path)
			continue
		}
		lacks, err := n.putOut()
		if err != nil {
			return nil, err
		}
		missing = append(missing, lacks...)
	}
	return tooLarge, copyAll(ctx, missing, since)
}

func (l *Lender) admit(n *loan) bool {
	if !n.admitted && n.size.fits(l.room) {
		n.admitted, l.room = true, extent{l.room.bytes - n.size.bytes, l.room.files - n.size.files}
	}
	return n.admitted
}

// Recall takes the copies out of the tree before that is removed. What it cannot take is copied again.
func (l *Lender) Recall() {
	real := realFolders{}
	_ = os.MkdirAll(l.shelves(), 0o700)
	for _, n := range l.loans {
		if n.out && real.make(filepath.Dir(n.target)) {
			_ = os.Rename(n.target, n.shelf)
		}
		n.out = false
	}
}

func (l *Lender) shelves() string { return l.To + ".lent" }

// realFolders remembers which folders have no link in their path, since a link can lead back into the checkout.
type realFolders map[string]bool

func (r realFolders) make(dir string) bool {
	if _, known := r[dir]; !known {
		r[dir] = files.Resolve(dir) == dir && os.MkdirAll(dir, 0o777) == nil
	}
	return r[dir]
}
