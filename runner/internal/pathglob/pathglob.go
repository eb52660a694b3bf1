// Package pathglob says what the config's patterns for paths cover, so that holds and publishing cannot disagree.
package pathglob

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Plain is a checked pattern from the repository's root, in lower case and with no slash at either end.
// Case is ignored because on many checkouts Golden/a overwrites golden/a.
func Plain(glob string) string {
	return strings.ToLower(strings.Trim(strings.TrimPrefix(glob, "./"), "/"))
}

// Covers reports whether glob matches path, or a folder that holds it.
func Covers(glob, path string) bool {
	glob, path = Plain(glob), strings.ToLower(path)
	return strings.HasPrefix(path+"/", glob+"/") || doublestar.MatchUnvalidated(glob, path) || doublestar.MatchUnvalidated(glob+"/**/*", path)
}
