package split

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/changeset/role"
	"github.com/surehand-dev/surehand/runner/text"
)

var quotedPath = text.Pattern("[\"'`]([\\w./*${}%-]+)[\"'`]|go:embed (?:all:)?([\\w./*-]+)")

// maxReaders is how many source files a base may have, for them to be searched for who reads a data file.
const maxReaders = 2000

// claimTestData makes fixtures of the changed data files that the base's tests name, and its code does not.
// The root's own files describe the project, even if only a test reads them.
func claimTestData(files []*file, base fs.FS) {
	data := slices.DeleteFunc(slices.Clone(files), func(f *file) bool {
		return f.role != role.Code || !f.existed || f.Path[0] == '.' || path.Dir(f.Path) == "." ||
			!role.Named(f.Path, "*.json *.jsonl *.yaml *.yml *.csv *.tsv *.txt *.xml *.out")
	})
	if len(data) == 0 || len(data) > maxUsers {
		return
	}
	tests, code := sourcesOf(base)
	repo := &repository{base: base} // a partial clone may lack files that the change never touched
	testsName, codeNames := literalsIn(repo, tests), map[string]bool(nil)
	for _, f := range data {
		if !testsName[path.Base(f.Path)] {
			continue
		}
		if codeNames == nil {
			codeNames = literalsIn(repo, code)
		}
		// Code may work a file's name out, from its folder or its stem.
		if !codeNames[path.Base(f.Path)] && !codeNames[stem(f.Path)] && !codeNames[path.Base(path.Dir(f.Path))] {
			f.role = role.Fixture
		}
	}
}

// sourcesOf lists nothing for a base that has too many.
func sourcesOf(base fs.FS) (tests, code []string) {
	err := fs.WalkDir(base, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir() || !role.IsSource(name):
			return err
		case len(tests)+len(code) > maxReaders:
			return fs.SkipAll
		case role.Of(name).Judges():
			tests = append(tests, name)
		default:
			code = append(code, name)
		}
		return nil
	})
	if err != nil || len(tests)+len(code) > maxReaders {
		return nil, nil
	}
	return tests, code
}

// literalsIn has each part of each path that these files quote or embed.
func literalsIn(repo *repository, names []string) map[string]bool {
	found := map[string]bool{}
	for _, name := range names {
		source, _ := repo.before(name)
		if path.Ext(name) == ".rs" && !role.Of(name).Judges() {
			source = newSectioned(role.Test, rustSections).rest(source)
		}
		for _, match := range quotedPath().FindAllStringSubmatch(source, -1) {
			for part := range strings.SplitSeq(match[1]+match[2], "/") {
				found[part] = true
			}
		}
	}
	return found
}
