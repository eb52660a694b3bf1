package swebench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"unicode/utf8"

	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

const maxPatchBytes = 4 << 20

// readPatch returns a task's patch as text that JSON can hold. One that is not UTF-8 is written again in git's binary form.
func readPatch(ctx context.Context, file, checkout string) (string, error) {
	if file == "" {
		return "", nil
	}
	patch, whole, err := files.Whole(file, maxPatchBytes)
	switch {
	case err != nil:
		return "", err
	case !whole:
		return "", fmt.Errorf("the patch is over %d MiB, so it is only in %s", maxPatchBytes>>20, file)
	case utf8.Valid(patch):
		return string(patch), nil
	}
	if err := errors.Join(os.MkdirAll(checkout+"/.git/info", 0o700), os.WriteFile(checkout+"/.git/info/attributes", []byte("* -diff\n"), 0o600)); err != nil {
		return "", err
	}
	if _, err := git(ctx, checkout, nil, "read-tree", "HEAD"); err != nil {
		return "", err
	}
	if _, err := git(ctx, checkout, patch, "apply", "--cached"); err != nil {
		return "", err
	}
	return git(ctx, checkout, nil, "diff-index", "--cached", "--patch", "--binary", "HEAD")
}
