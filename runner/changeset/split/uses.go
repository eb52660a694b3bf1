package split

import (
	"path"
	"strings"

	"github.com/surehand-dev/surehand/runner/changeset/role"
	"github.com/surehand-dev/surehand/runner/text"
)

var (
	quoted     = text.Pattern("[\"'`]([\\w@<>./-]+)[\"'`]|go:embed ([\\w./-]+)")
	dottedName = text.Pattern(`(?m)^[ \t]*(?:from ([\w.]+) import (\([^)]*|.*)|import (?:static )?([\w.]+))`)
	rustModule = text.Pattern(`\bmod (\w+);`)
	word       = text.Pattern(`[\pL\pN]+`)
	identifier = text.Pattern(`\w+`)
)

// uses are the paths that a file of code names, in imports and strings.
type uses map[string]bool

func usesOf(name, source string) uses {
	found, folder := uses{}, path.Dir(name)
	if path.Ext(name) == ".rs" {
		source = newSectioned(role.Test, rustSections).rest(source)
		for _, match := range rustModule().FindAllStringSubmatch(source, -1) {
			for _, module := range []string{path.Join(folder, match[1]), path.Join(withoutExtension(name), match[1])} {
				found[module], found[module+"/mod"] = true, true
			}
		}
	}
	for _, match := range quoted().FindAllStringSubmatch(withoutComments(name, source), -1) {
		literal := match[1] + match[2]
		switch {
		case match[2] != "":
			found[path.Join(folder, literal)+"/"] = true
		case !strings.ContainsAny(literal, "./"):
			continue
		case path.Ext(name) == ".go":
			// An import ends with its folder.
			for rest, more := literal, true; more; _, rest, more = strings.Cut(rest, "/") {
				found[rest+"/*.go"] = true
			}
		}
		found[path.Join(folder, literal)], found[path.Clean(strings.TrimPrefix(literal, "@/"))] = true, true
	}
	for _, match := range dottedName().FindAllStringSubmatch(source, -1) {
		module := match[1] + match[3]
		relative := strings.TrimLeft(module, ".")
		up := strings.Repeat("../", max(0, len(module)-len(relative)-1))
		for _, member := range append(identifier().FindAllString(match[2], -1), "") {
			target := path.Join(strings.ReplaceAll(relative, ".", "/"), member)
			found[target], found[path.Join(folder, up, target)] = true, true
		}
	}
	return found
}

func (u uses) has(name string) bool {
	if u[name] || u[path.Dir(name)+"/"] || path.Ext(name) == ".go" && u[path.Dir(name)+"/*.go"] {
		return true
	}
	module := strings.TrimSuffix(strings.TrimSuffix(withoutExtension(name), "/__init__"), "/index")
	return (u[module] || u[module+".js"] || u[strings.TrimPrefix(module, "src/")]) && role.IsSource(name)
}

var setupKey = text.Pattern(`\b(?:setupFiles\w*|global(?:Setup|Teardown)|testEnvironment|testRunner|testSequencer|testResultsProcessor|snapshotSerializers|pytest_plugins)["']?\s*[:=]\s*(\[[^\]]*|.*)`)

var mochaKey = text.Pattern(`\b(?:require|file|import)["']?\s*:\s*(\[[^\]]*|(?:\s*- .*)+|.*)`)

var pathWord = text.Pattern(`[\w./-]+`)

// setupFiles lists what the runners' settings in the base load before the tests, with or without an extension.
// Only settings in a folder above a changed file are read.
func setupFiles(repo *repository) map[string]bool {
	found, seen := map[string]bool{}, map[string]bool{}
	for _, entry := range repo.entries {
		for _, folder := range foldersOf(entry.Path) {
			if seen[folder] {
				continue
			}
			seen[folder] = true
			for _, name := range repo.namesIn(folder) {
				if role.Named(name, "jest*.config.* vite*.config.* vitest.workspace.* .mocharc* package.json conftest.py") {
					settings, _ := repo.before(path.Join(folder, name))
					for _, setup := range setupsIn(name, settings) {
						found[path.Join(folder, setup)] = true
					}
				}
			}
		}
	}
	return found
}

func setupsIn(name, settings string) (setups []string) {
	if name == "package.json" {
		settings = packageJSON{}.judges(settings)
	}
	matches := setupKey().FindAllStringSubmatch(settings, -1)
	if role.Named(name, ".mocharc* package.json") {
		matches = append(matches, mochaKey().FindAllStringSubmatch(settings, -1)...)
	}
	for _, match := range matches {
		for _, setup := range pathWord().FindAllString(match[1], -1) {
			if name == "conftest.py" {
				setups = append(setups, strings.ReplaceAll(setup, ".", "/")+".py")
			} else if strings.ContainsAny(setup, "./") {
				setups = append(setups, setup)
			}
		}
	}
	return setups
}
