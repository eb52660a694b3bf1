package pathglob

import (
	"slices"
	"strings"
	"testing"
)

func TestCovers(t *testing.T) {
	paths := strings.Fields("lib LIB/b lib/x/y.lock library a.lock a.lock/b app/x app/[id]/page")
	for glob, want := range map[string]string{
		"lib": "lib LIB/b lib/x/y.lock", "./Lib/": "lib LIB/b lib/x/y.lock", "/lib/b": "LIB/b", "li": "",
		"*.lock": "a.lock a.lock/b", "**/*.lock": "lib/x/y.lock a.lock a.lock/b",
		"{lib,app}/x": "lib/x/y.lock app/x", "app/[id]": "app/[id]/page",
	} {
		covered := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !Covers(glob, path) })
		if got := strings.Join(covered, " "); got != want {
			t.Errorf("%s covers %q, want %q", glob, got, want)
		}
	}
}
