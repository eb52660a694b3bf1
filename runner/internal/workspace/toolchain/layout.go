// Package toolchain joins the programs of an official language image to another image, at the same paths, since most
// cannot be moved.
package toolchain

import (
	"archive/tar"
	"errors"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
)

// Staging is where a toolchain's files wait to be joined.
const Staging = "/.surehand/toolchain"

var (
	// places are where the official images keep what they add to their distribution.
	places = strings.Fields(`/usr/local /opt /go /deno-dir /usr/share/dotnet /usr/share/maven /usr/src/php.tar.xz
		/usr/bin/deno /usr/bin/dotnet /usr/bin/gradle /usr/bin/mvn`)
	// libraryDirs are those of Debian and Ubuntu.
	libraryDirs = []string{"/usr/lib/*-linux-gnu", "/lib/*-linux-gnu", "/usr/lib", "/lib"}
	systemPath  = []string{"/usr/sbin", "/usr/bin", "/sbin", "/bin"}
	// ownVariables describe an image's system, and not its toolchain.
	ownVariables = []string{"HOME", "HOSTNAME", "LANG", "LANGUAGE", "LC_ALL", "TERM", "container"}
)

// Pick copies, from an archive of an image's files, its toolchain and the libraries that this may need. It puts them under Staging.
func Pick(from io.Reader, to *tar.Writer) error {
	for all := tar.NewReader(from); ; {
		header, err := all.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		picked := tar.Header{Typeflag: header.Typeflag, Name: staged(header.Name)[1:], Linkname: header.Linkname, Size: header.Size,
			Mode: header.Mode & 0o777, ModTime: header.ModTime}
		switch header.Typeflag {
		case tar.TypeReg, tar.TypeDir, tar.TypeSymlink:
		case tar.TypeLink:
			picked.Linkname = staged(header.Linkname)[1:]
		default:
			continue
		}
		if !wanted(header.Name) || header.Typeflag == tar.TypeLink && !wanted(header.Linkname) {
			continue
		}
		if err := to.WriteHeader(&picked); err != nil {
			return err
		}
		if _, err := io.Copy(to, all); err != nil {
			return err
		}
	}
}

func staged(name string) string { return Staging + path.Clean("/"+name) }

func wanted(name string) bool {
	name = path.Clean("/" + name)
	return slices.ContainsFunc(places, func(place string) bool { return strings.HasPrefix(name+"/", place+"/") }) ||
		slices.ContainsFunc(libraryDirs, func(dir string) bool {
			matches, _ := path.Match(dir+"/lib*.so*", name) // the patterns are valid
			return matches
		})
}

// Variables adds a toolchain image's variables to own, which win. Its folders in PATH come ahead of only the distribution's.
func Variables(own, added []string) []string {
	all, theirs := process.VariablesOf(own), process.VariablesOf(added)
	early, late := splitPath(all["PATH"])
	theirEarly, theirLate := splitPath(theirs["PATH"])
	var dirs []string
	for _, dir := range slices.Concat(early, theirEarly, late, theirLate) {
		if !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	all["PATH"] = strings.Join(dirs, ":")
	for name, value := range theirs {
		if _, set := all[name]; !set && !slices.Contains(ownVariables, name) {
			all[name] = value
		}
	}
	return all.Pairs()
}

// splitPath cuts before the first of the distribution's folders. An empty list is the engines' default.
func splitPath(list string) (early, late []string) {
	if list == "" {
		return []string{"/usr/local/sbin", "/usr/local/bin"}, systemPath
	}
	dirs := filepath.SplitList(list)
	if at := slices.IndexFunc(dirs, func(dir string) bool { return slices.Contains(systemPath, dir) }); at >= 0 {
		return dirs[:at], dirs[at:]
	}
	return dirs, nil
}
