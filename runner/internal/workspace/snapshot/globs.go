package snapshot

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/surehand-dev/surehand/runner/internal/pathglob"
)

// Globs are checked patterns from the repository's root.
type Globs []string

// Match reports whether any pattern covers path.
func (g Globs) Match(path string) bool {
	return slices.ContainsFunc(g, func(glob string) bool { return pathglob.Covers(glob, path) })
}

// reach reports whether something in folder could match.
func (g Globs) reach(folder string) bool {
	names := strings.Split(strings.ToLower(folder), "/")
	return slices.ContainsFunc(g, func(glob string) bool {
		parts := strings.Split(pathglob.Plain(glob), "/")
		for i, part := range parts[:min(len(parts), len(names))] {
			if strings.Contains(part, "**") || strings.Contains(part, "{") {
				return true
			}
			if part != names[i] && !doublestar.MatchUnvalidated(part, names[i]) {
				return false
			}
		}
		return true
	})
}

// spell reports whether a pattern has name as one of its parts.
func (g Globs) spell(name string) bool {
	return slices.ContainsFunc(g, func(glob string) bool {
		return slices.Contains(strings.Split(pathglob.Plain(glob), "/"), strings.ToLower(name))
	})
}
