package toolchain

import (
	"debug/elf"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

// bringLibraries adds the system libraries that the moved programs need and this system lacks, and those that these need.
func (l layer) bringLibraries(moved []string) error {
	var needed []string
	for _, root := range moved {
		err := filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				needed = append(needed, l.neededBy(file)...)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	for seen := map[string]bool{}; len(needed) > 0; needed = needed[1:] {
		name := needed[0]
		if seen[name] {
			continue
		}
		seen[name] = true
		offered := librariesIn(l.from, name)
		if len(offered) == 0 || len(librariesIn(l.to, name)) > 0 {
			continue
		}
		// A link that leaves the toolchain's files is not followed.
		source, target := files.Resolve(offered[0]), filepath.Join(l.to, strings.TrimPrefix(offered[0], l.from))
		if !files.Inside(l.from, source) || isLink(source) || !exists(source) {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return err
		}
		if err := os.Link(source, target); err != nil {
			return err
		}
		needed = append(needed, l.neededBy(target)...)
	}
	return nil
}

// neededBy is empty for a file that is no program or library.
func (l layer) neededBy(file string) (names []string) {
	// .NET opens these by name as it runs.
	for _, pattern := range map[string][]string{
		"libSystem.Globalization.Native.so":                 {"libicuuc.so.*", "libicui18n.so.*"},
		"libSystem.Security.Cryptography.Native.OpenSsl.so": {"libssl.so.*"},
	}[filepath.Base(file)] {
		for _, library := range librariesIn(l.from, pattern) {
			names = append(names, filepath.Base(library))
		}
	}
	program, err := elf.Open(file)
	if err != nil {
		return names
	}
	defer program.Close()
	linked, _ := program.ImportedLibraries() // a broken program fails when it is tried
	return append(names, linked...)
}

func librariesIn(root, pattern string) (found []string) {
	for _, dir := range libraryDirs {
		more, _ := filepath.Glob(filepath.Join(root, dir, filepath.Base(pattern))) // a name that is no pattern has no files
		found = append(found, more...)
	}
	return found
}

func isLink(name string) bool {
	_, err := os.Readlink(name)
	return err == nil
}
