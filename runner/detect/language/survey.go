package language

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/surehand-dev/surehand/runner/detect/source"
)

const (
	maxEntries  = 500_000
	maxPatterns = 200
	// A larger source file is data or a bundle, so it counts only this far.
	maxCountedBytes = 200 << 10

	// Folders of other people's code, or of build output, at any depth.
	foreignFolders list = `vendor vendored _vendor third_party third-party thirdparty 3rdparty node_modules bower_components site-packages
		venv dist generated __generated__ testdata fixtures __fixtures__ __snapshots__`
	// Folders beside the product. Deep in a Java tree, the same words name packages.
	asideFolders list = `example examples _examples sample samples demo demos doc docs documentation website playground playgrounds
		bench benches benchmark benchmarks fuzz templates static public assets deps external extern`
	generatedNames list = ".min. .bundle. .gen. .generated. _generated. .pb. _pb2 .designer. .d.ts"
)

type file struct {
	path     string
	language source.Language
	bytes    int64
}

// survey is the repository's own files, without those that are vendored, generated or beside the product.
type survey struct {
	*source.Files
	files []file
	main  source.Language
}

func newSurvey(files *source.Files) *survey {
	s := &survey{Files: files}
	byExtension := map[string]source.Language{}
	for _, l := range languages() {
		for _, extension := range l.extensions.all() {
			byExtension["."+extension] = l.name
		}
	}
	marked, seen := markedAsForeign(files), 0
	// The callback names each error itself, and returns none.
	_ = fs.WalkDir(files.FS, ".", func(name string, entry fs.DirEntry, err error) error {
		seen++
		switch {
		case err != nil:
			files.CannotRead(name, err)
		case seen > maxEntries:
			files.CannotRead(".", fmt.Errorf("it has more than %d files and folders; the rest were not looked at", maxEntries))
			return fs.SkipAll
		case entry.IsDir() && name != "." && leftOut(name):
			return fs.SkipDir
		case !entry.IsDir():
			f := file{path: name, language: byExtension[strings.ToLower(path.Ext(name))]}
			if f.language != "" && !generatedNames.within(strings.ToLower(entry.Name())) && !matchesAny(marked, name) {
				f.bytes = countedBytes(entry)
			}
			s.files = append(s.files, f)
		}
		return nil
	})
	s.main = s.largest()
	return s
}

func countedBytes(entry fs.DirEntry) int64 {
	info, err := entry.Info()
	if err != nil {
		return 0
	}
	bytes := min(info.Size(), maxCountedBytes)
	// Much of a component is markup, which counts in no other language.
	if list(".jsx .tsx .vue .svelte").has(path.Ext(entry.Name())) {
		return (bytes + 2) / 3
	}
	return bytes
}

func leftOut(dir string) bool {
	name := strings.ToLower(path.Base(dir))
	if list("src/main/ src/test/ Main/ Test/").within(dir) {
		return name == "resources"
	}
	// The usual generators of React components copy their library to components/ui.
	return name[0] == '.' || foreignFolders.has(name) || asideFolders.has(name) || strings.HasSuffix(dir, "/components/ui")
}

// markedAsForeign returns the patterns that .gitattributes keeps out of GitHub's own count of languages.
func markedAsForeign(files *source.Files) (patterns []string) {
	for line := range strings.Lines(files.Text(".gitattributes")) {
		fields := strings.Fields(strings.ReplaceAll(line, "=true", ""))
		if len(fields) < 2 || fields[0][0] == '#' || !list("linguist-vendored linguist-generated linguist-documentation").hasAny(fields[1:]) {
			continue
		}
		// Git has no braces, and trying their alternatives could take very long.
		pattern := strings.ReplaceAll(fields[0], "{", `\{`)
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		patterns = append(patterns, strings.TrimPrefix(pattern, "/"))
	}
	return patterns[:min(len(patterns), maxPatterns)]
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
}

// Main is the language with the most bytes of source, or "" if there is none.
// JavaScript counts as Bun or Deno where the root has that runtime's files.
func Main(files *source.Files) source.Language {
	main := newSurvey(files).main
	if main == source.Node {
		return scriptRuntime(files, "")
	}
	return main
}

func (s *survey) largest() (main source.Language) {
	bytes := map[source.Language]int64{}
	for _, f := range s.files {
		bytes[f.language] += f.bytes
	}
	for _, l := range languages() {
		if bytes[l.name] > bytes[main] {
			main = l.name
		}
	}
	return main
}

// written is the language of the source files that a toolchain runs.
func written(name source.Language) source.Language {
	if name == source.Bun || name == source.Deno {
		return source.Node
	}
	return name
}

// folders lists those that hold one of a language's manifests, the shallowest first. The root is always there.
func (s *survey) folders(l language) []string {
	const maxDepth = 3
	found, patterns := []string{""}, l.manifests.all()
	for _, f := range s.files {
		dir, name := path.Split(f.path)
		if dir == "" || strings.Count(dir, "/") > maxDepth || !matchesAny(patterns, name) {
			continue
		}
		if outsideTests(dir) {
			found = append(found, path.Clean(dir))
		}
	}
	slices.SortFunc(found, func(a, b string) int {
		return cmp.Or(strings.Count(a, "/")-strings.Count(b, "/"), strings.Compare(a, b))
	})
	return slices.Compact(found)
}

// outsideTests reports whether a path is in no folder of tests or tools.
func outsideTests(name string) bool {
	const folders list = "test tests __tests__ spec e2e integration integration_test integration-tests testing tools scripts hack ci"
	return !folders.hasAny(strings.Split(strings.ToLower(name), "/"))
}

// inside reports whether name lies below dir, where the root is "".
func inside(dir, name string) bool {
	return dir == "" || len(name) > len(dir) && name[len(dir)] == '/' && name[:len(dir)] == dir
}

// upward lists a folder and those above it, ending with the root.
func upward(dir string) (dirs []string) {
	for ; dir != "" && dir != "." && dir != "/"; dir = path.Dir(dir) {
		dirs = append(dirs, dir)
	}
	return append(dirs, "")
}
