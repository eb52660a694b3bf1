package verify

import (
	"context"
	"crypto/sha256"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/surehand-dev/surehand/runner/internal/workspace"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/internal/workspace/snapshot"
	"github.com/surehand-dev/surehand/runner/result"
)

// borrowed lists what a check on a person's machine needs from their checkout, such as node_modules. With a setup
// the copy makes its own. What the agent created and git ignores is never among it.
func (c *Checker) borrowed() []string {
	if !c.Workspace.Traits().InPlace || len(c.Config.Setup) > 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.Sandbox().Beginning.Ignored), snapshot.IsCache)
}

func (c *Checker) lendIgnored(dir string, paths []string) error {
	for _, path := range paths {
		link := filepath.Join(dir, path)
		if _, err := os.Lstat(link); err == nil || !files.Inside(dir, files.Resolve(link)) {
			continue
		}
		if os.MkdirAll(filepath.Dir(link), 0o777) != nil {
			continue // the change has put a file where its folder was
		}
		if err := os.Symlink(filepath.Join(c.Checkout, path), link); err != nil {
			return err
		}
	}
	return nil
}

// baselineMark is a file that dates the baseline by the file system's own clock.
func (c *Checker) baselineMark() string { return filepath.Join(c.StateDir, "baseline") }

// untouched drops the paths in which a file has changed since the baseline: no such edit is part of the change.
func (c *Checker) untouched(paths []string) []string {
	since := changedAt(c.baselineMark())
	return slices.DeleteFunc(paths, func(path string) bool {
		touched := firstChanged(filepath.Join(c.Checkout, path), since)
		if touched != "" {
			c.Note("The check ran without %s, which git ignores, because %s changed "+
				"during the task. If the check needs it, set `setup` to make it.", path, strings.TrimPrefix(touched, c.Checkout+"/"))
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

// SubmoduleEdits stands for what is uncommitted inside a person's submodules, which no git tree of the checkout shows.
type SubmoduleEdits struct {
	Size   int64
	Digest string
}

// EditsIn takes a nil checkout for none.
func EditsIn(ctx context.Context, checkout *workspace.Sandbox) (SubmoduleEdits, error) {
	if checkout == nil {
		return SubmoduleEdits{}, nil
	}
	sum := sha256.New()
	size, err := checkout.SubmoduleEdits(ctx, sum)
	return SubmoduleEdits{size, string(sum.Sum(nil))}, err
}

func copyEdits(ctx context.Context, checkout, box *workspace.Sandbox) error {
	if checkout == nil {
		return nil
	}
	err := box.Apply(ctx, func(out io.Writer) error {
		_, err := checkout.SubmoduleEdits(ctx, out)
		return err
	})
	if err != nil && ctx.Err() == nil {
		return result.Cannot("The edits inside your submodules could not be copied for the check: %v. Commit or stash them, and resume.", err)
	}
	return err
}
