package snapshot

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Globs are checked patterns from the repository's root. As in publishing, case is ignored, and a folder's name
// covers all that is in it.
type Globs []string

func plainGlob(glob string) string {
	return strings.ToLower(strings.Trim(strings.TrimPrefix(glob, "./"), "/"))
}

// Match reports whether any pattern covers path.
func (g Globs) Match(path string) bool {
	path = strings.ToLower(path)
	return slices.ContainsFunc(g, func(glob string) bool {
		glob = plainGlob(glob)
		return strings.HasPrefix(path+"/", glob+"/") || doublestar.MatchUnvalidated(glob, path) || doublestar.MatchUnvalidated(glob+"/**/*", path)
	})
}

// reach reports whether something in folder could match.
func (g Globs) reach(folder string) bool {
	names := strings.Split(strings.ToLower(folder), "/")
	return slices.ContainsFunc(g, func(glob string) bool {
		parts := strings.Split(plainGlob(glob), "/")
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
		return slices.Contains(strings.Split(plainGlob(glob), "/"), strings.ToLower(name))
	})
}
