// Package inputs finds out what setup depends on by watching it, and says whether its result holds for a change.
package inputs

import (
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/text"
)

// Inputs is what setup was seen to use of the base. Paths are from the repository's root, which is ".".
type Inputs struct {
	// Unknown means that any file may have counted: the watch failed, or setup read git's own copy of the files.
	Unknown bool `json:"unknown"`
	// Files are all of the base's, and Folders the same.
	Files   map[string]changeset.Mode `json:"files"`
	Folders map[string]bool           `json:"folders"`
	// Used has the files that setup opened, linked or changed, and the folders that it listed.
	Used map[string]bool `json:"used"`
	// Texts has the content of the scripts and manifests among those.
	Texts map[string]string `json:"texts"`
}

// Need is how much of setup a change needs again.
type Need int

// Each asks for more than the one before it.
const (
	Nothing Need = iota
	// OnTop is setup on the snapshot, after the checkout has been cleaned. Downloads and system packages are kept.
	OnTop
	// Anew is setup on the bare image. A second run could skip work, or leave what was built from the base's source.
	Anew
)

var (
	// A tool that reads one of these gives a program just what it lists, whatever was installed before.
	lockFile = text.Pattern(`(^|/)(go\.(sum|work\.sum)|package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?|` +
		`(deno|Cargo|Gemfile|composer|mix)\.lock|packages\.lock\.json)$`)
	// What one of these no longer lists may stay installed: pip's packages, a gem, a tool, or what a hook downloaded.
	manifest = text.Pattern(`(^|/)(go\.(mod|work)|package\.json|Cargo\.toml|Gemfile|composer\.json|` +
		`pyproject\.toml|uv\.lock|poetry\.lock|[^/]*requirements[^/]*\.txt|requirements/[^/]*\.txt)$`)
	// No program takes a test or a page of docs for a setting.
	noSetting = text.Pattern(`(?i)(\.md|_test\.go|(^|/)test_[^/]*\.py|\.(test|spec)\.[cm]?[jt]sx?)$`)
	condition = text.Pattern(`\|\||(^|[\s;&(])(if|case|test|\[\[?) `)
)

// Of returns what the change needs, and a path that is the reason. commands are setup's.
func (in *Inputs) Of(change []changeset.Entry, commands []string) (need Need, reason string) {
	scripts := strings.Join(slices.AppendSeq(slices.Clone(commands), maps.Values(in.scripts())), "\n")
	read := in.foldersRead()
	for _, entry := range change {
		switch {
		case !in.dependsOn(entry, read, scripts):
		case in.Unknown || !in.onlyListsPackages(entry):
			return Anew, entry.Path
		default:
			need, reason = in.Again(commands), entry.Path
		}
	}
	return need, reason
}

// Again says how setup can be repeated on the same source. One with a script or a condition may skip what it finds done.
func (in *Inputs) Again(commands []string) Need {
	if in.Unknown || len(in.scripts()) > 0 || slices.ContainsFunc(commands, condition().MatchString) {
		return Anew
	}
	return OnTop
}

// Any reports whether setup may have read a file of the base.
func (in *Inputs) Any() bool {
	for name := range in.Used {
		if in.Files[name] != changeset.Deleted {
			return true
		}
	}
	return in.Unknown
}

func (in *Inputs) dependsOn(entry changeset.Entry, read map[string]bool, scripts string) bool {
	old := in.Files[entry.Path]
	switch {
	case in.Unknown || in.Used[entry.Path] || !utf8.ValidString(entry.Path):
		return true
	case in.Folders[entry.Path] || slices.Contains([]changeset.Mode{old, entry.Mode}, changeset.Symlink) || entry.Mode == changeset.Submodule:
		return true // no watch sees a link being followed
	case old == entry.Mode:
		return false
	}
	// Nor does it see a question whether a file exists. Programs look beside what they read, and scripts name the file.
	first := entry.Path
	for !in.Folders[path.Dir(first)] && path.Dir(first) != first {
		first = path.Dir(first)
	}
	folder := path.Dir(first)
	return in.Used[folder] || in.Used[first] || strings.Contains(scripts, path.Base(first)) || read[folder] && !noSetting().MatchString(first)
}

// foldersRead has those in which setup used a file of the base.
func (in *Inputs) foldersRead() map[string]bool {
	folders := map[string]bool{}
	for name := range in.Used {
		if in.Files[name] != changeset.Deleted {
			folders[path.Dir(name)] = true
		}
	}
	return folders
}

func (in *Inputs) scripts() map[string]string {
	scripts := maps.Clone(in.Texts)
	maps.DeleteFunc(scripts, func(name, _ string) bool { return manifest().MatchString(name) })
	return scripts
}

func (in *Inputs) onlyListsPackages(entry changeset.Entry) bool {
	if entry.Mode != changeset.Regular {
		return false
	}
	old, kept := in.Texts[entry.Path]
	return lockFile().MatchString(entry.Path) || kept && manifest().MatchString(entry.Path) && keepsLines(old, string(entry.Data))
}

// keepsLines reports whether now has all of old's lines, in their order.
func keepsLines(old, now string) bool {
	bare := func(line string) string { return strings.Trim(line, " \t\r\n,") }
	wanted := slices.Collect(strings.Lines(old))
	for line := range strings.Lines(now) {
		if len(wanted) > 0 && bare(line) == bare(wanted[0]) {
			wanted = wanted[1:]
		}
	}
	return len(wanted) == 0
}
