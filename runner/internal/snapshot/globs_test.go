package snapshot

import (
	"testing"

	"github.com/surehand-dev/surehand/runner/changeset"
)

// A path that only one of the two covered would be put back although it may change, or refused with no warning.
func TestAHoldCoversWhatPublishingProtects(t *testing.T) {
	for _, glob := range []string{"lib", "./Lib/", "/lib/b", "lib/*", "lib/**", "*.lock", "**/*.lock", "{lib,app}/x", "app/[id]", "li"} {
		for _, path := range []string{"lib", "LIB/b", "lib/x/y.lock", "library", "a.lock", "a.lock/b", "app/x", "app/[id]/page", "app/i"} {
			_, refused := changeset.Review(&changeset.Set{Entries: []changeset.Entry{{Path: path, Mode: changeset.Deleted}}}, nil, []string{glob})
			if held := (Globs{glob}).Match(path); held != (len(refused) > 0) {
				t.Errorf("%q on %q: held is %v, and publishing says %v", glob, path, held, refused)
			}
		}
	}
}
