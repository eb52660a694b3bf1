package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/gitcli"
	"github.com/surehand-dev/surehand/runner/internal/agent/library"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/internal/workspace/snapshot"
)

// WorkingMarkdown reads what a task that began now would find under dir, and has a sentence on each file that it would not.
func WorkingMarkdown(ctx context.Context, workspace, dir string) (entries []changeset.Entry, unseen []string, err error) {
	checkout, err := FindCheckout(workspace)
	if err != nil {
		return nil, nil, fault.Usage(err)
	}
	if _, err := os.Lstat(filepath.Join(checkout, dir)); err != nil {
		return nil, nil, nil
	}
	listing, err := gitcli.Git{Dir: checkout}.Output(ctx, nil, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", dir)
	if err != nil {
		return nil, nil, fmt.Errorf("git could not list %s: %w", dir, errors.Unwrap(err))
	}
	seen := strings.Split(listing, "\x00")
	err = fs.WalkDir(os.DirFS(checkout), dir, func(name string, entry fs.DirEntry, err error) error {
		switch file := filepath.Join(checkout, name); {
		case err != nil:
			return err
		case files.Resolve(file) != file:
			unseen = append(unseen, library.Unused(name, errors.New("a task follows no link; copy the files instead")))
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.IsDir() || !library.IsMarkdown(name):
		case !slices.Contains(seen, name):
			unseen = append(unseen, library.Unused(name, errors.New("git ignores it; add it with `git add -f`")))
		case len(entries) == snapshot.MaxHandedFiles:
			return fmt.Errorf("%s holds over %d files: remove some", dir, snapshot.MaxHandedFiles)
		default:
			data, _, err := files.Head(file, library.MaxFileBytes+1)
			entries = append(entries, changeset.Entry{Path: name, Mode: changeset.Regular, Data: data})
			return err
		}
		return nil
	})
	return entries, unseen, err
}
