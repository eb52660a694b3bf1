package service

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

const maxPathBytes = 4096

// Roots are the folders whose repositories may be worked on, as absolute paths without links.
type Roots []string

// NewRoots resolves dirs once, so that changing a link later does not move a root.
func NewRoots(dirs []string) (roots Roots, err error) {
	for _, dir := range dirs {
		root, err := filepath.Abs(dir)
		if info, statErr := os.Stat(dir); err != nil || statErr != nil || !info.IsDir() {
			return nil, fmt.Errorf("--root %q is no folder: name a repository, or a folder of repositories", dir)
		}
		roots = append(roots, files.Resolve(root))
	}
	return roots, nil
}

// Contain reports whether path leads to a root or below one.
func (r Roots) Contain(path string) bool {
	real := files.Resolve(path)
	return filepath.IsAbs(real) && slices.ContainsFunc(r, func(root string) bool { return within(root, real) })
}

// within compares two resolved paths.
func within(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// Admit resolves path, which may start at the first root. Its refusal does not tell whether the path exists.
func (r Roots) Admit(what, path string) (string, error) {
	if len(path) > maxPathBytes {
		return "", refuse(http.StatusBadRequest, "%s is over %d bytes long: give a path", what, maxPathBytes)
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(r[0], path)
	}
	if real := files.Resolve(path); r.Contain(real) {
		return real, nil
	}
	return "", refuse(http.StatusForbidden, "%s leads outside this server's roots (%s): keep it under one, or start the server with another --root",
		what, strings.Join(r, ", "))
}
