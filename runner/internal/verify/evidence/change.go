package evidence

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/changeset/role"
	"github.com/surehand-dev/surehand/runner/changeset/split"
	"github.com/surehand-dev/surehand/runner/config"
)

// Change is the whole change, taken apart.
type Change struct {
	Set *changeset.Set
	split.Parts
	base fs.FS
	// before and after have the text of the changed files that judge it.
	before, after *sources
}

// Read takes a change apart. base has the files of its base commit.
func Read(set *changeset.Set, base fs.FS, accept config.Accept) (*Change, error) {
	parts, err := split.Of(set, base, accept)
	if err != nil {
		return nil, err
	}
	c := &Change{Set: set, Parts: parts, base: base, before: newSources(), after: newSources()}
	judges := map[string]bool{}
	for _, file := range parts.Tests {
		judges[file.Path] = file.Role != role.Settings
		if file.To != "" {
			judges[file.To] = true
		}
	}
	for _, entry := range set.Entries {
		if !judges[entry.Path] {
			continue
		}
		c.after.add(entry.Path, entry.Data)
		if info, err := fs.Stat(base, entry.Path); err == nil && info.Mode().IsRegular() && info.Size() <= maxSourceBytes {
			old, err := fs.ReadFile(base, entry.Path)
			if err != nil {
				return nil, err
			}
			c.before.add(entry.Path, old)
		}
	}
	return c, nil
}

// onlyTests reports whether all that changed judges the change.
func (c *Change) onlyTests() bool { return !c.Code && len(c.Tests) == len(c.Set.Entries) }

// bringsFirstTests reports whether the base has no test, and the change only adds some.
func (c *Change) bringsFirstTests() bool {
	if slices.ContainsFunc(c.Tests, func(f split.File) bool {
		return f.Status != split.Added || f.Role != role.Test && f.Role != role.Fixture
	}) {
		return false
	}
	found := false
	err := fs.WalkDir(c.base, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && slices.Contains([]role.Role{role.Test, role.Fixture}, role.Of(name)) {
			found = true
			return fs.SkipAll
		}
		return err
	})
	return err == nil && !found
}

// rest is OldCode without the test files that stopped this run of it before any test, as they do with pytest.
// It is nil if no other file of new tests would run.
func (c *Change) rest(run Run) *changeset.Set {
	if len(run.Tests) > 0 || len(run.Unbuilt) == 0 {
		return nil
	}
	entries := slices.DeleteFunc(slices.Clone(c.OldCode.Entries), func(e changeset.Entry) bool { return slices.Contains(run.Unbuilt, e.Path) })
	hasTests := slices.ContainsFunc(entries, func(e changeset.Entry) bool { return e.Mode != changeset.Deleted && role.Of(e.Path) == role.Test })
	if !hasTests || len(entries) == len(c.OldCode.Entries) {
		return nil
	}
	return &changeset.Set{Base: c.OldCode.Base, Entries: entries}
}

// heldTests reports whether a suite is a test file of the base, or a folder that has one. Go's suites start with their module's name.
func (c *Change) heldTests(suite string) bool {
	for {
		info, err := fs.Stat(c.base, suite)
		if err == nil && !info.IsDir() {
			return role.Of(suite) == role.Test
		}
		if err == nil || suite == "." {
			break
		}
		_, rest, _ := strings.Cut(suite, "/")
		suite = cmp.Or(rest, ".")
	}
	entries, _ := fs.ReadDir(c.base, suite) // split has read from it
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return role.Of(path.Join(suite, e.Name())) == role.Test })
}
