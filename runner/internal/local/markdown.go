package local

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/gitcli"
	"github.com/surehand-dev/surehand/runner/internal/agent/lessons"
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

// CommittedLessons reads the lessons at HEAD. It stops a little past the limit, so that lessons.Read is the one to refuse.
func CommittedLessons(ctx context.Context, checkout string) ([]byte, error) {
	const enough = lessons.MaxBytes + 1024
	output, printed := io.Pipe()
	defer output.Close() // ends a git that has more to write
	go func() {
		// In a batch, a missing file or commit is a header with nothing after it, and not a failure.
		_, err := gitcli.Git{Dir: checkout}.Stream(ctx, strings.NewReader("HEAD:"+changeset.LessonsPath+"\n"), printed, "cat-file", "--batch")
		printed.CloseWithError(err)
	}()
	object, err := io.ReadAll(io.LimitReader(output, enough))
	_, content, _ := bytes.Cut(object, []byte("\n"))
	return bytes.TrimSuffix(content, []byte("\n")), err
}
