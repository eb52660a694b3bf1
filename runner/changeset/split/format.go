package split

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/surehand-dev/surehand/runner/changeset/role"
	"github.com/surehand-dev/surehand/runner/text"
)

// format parts a kind of file that holds both code and something that judges it.
type format interface {
	role() role.Role
	judges(source string) string
	rest(source string) string
	// graft gives into the judging parts of from.
	graft(into, from string) string
}

func formatOf(f *file, check *route, doctests bool) format {
	switch name := strings.ToLower(path.Base(f.Path)); {
	case name == "package.json":
		return packageJSON{}
	case check.targets[f.Path] != nil:
		return newSectioned(role.Script, func(source string) []section { return parseRecipes(source).sections(check.targets[f.Path]) })
	case among(name, "pyproject.toml setup.cfg"):
		return newSectioned(role.Settings, func(source string) []section { return tableSections(source, check.pythonSetting) })
	case name == "cargo.toml":
		return newSectioned(role.Settings, func(source string) []section { return tableSections(source, cargoSetting) })
	case name == "pom.xml":
		return newSectioned(role.Settings, mavenSections)
	case role.Named(name, "*.gradle *.gradle.kts gradle.properties"):
		return newSectioned(role.Settings, gradleSections)
	case role.Named(name, "vite.config.*"):
		return newSectioned(role.Settings, viteSections)
	case path.Ext(name) == ".rs":
		return newSectioned(role.Test, rustSections)
	case path.Ext(name) == ".py" && (doctests || f.ranByCheck || strings.Contains(f.old, "doctest")):
		return newSectioned(role.Test, func(source string) []section { return pythonSections(source, f.ranByCheck) })
	}
	return nil
}

// section is a run of bytes that judges. Its key finds it in another version of the file.
type section struct {
	key        string
	start, end int
	place      place
	// list says that more items weaken nothing, as with the members of a workspace.
	list bool
}

// place says where a section goes in a version that lacks it.
type place int

const (
	// inContext is after the lines that it followed.
	inContext place = iota
	atEnd
	// withOwner is nowhere: examples come and go with the function that they document.
	withOwner
)

// maxSections is how many of one file are told apart. A file with more is one section.
const maxSections = 20_000

// sectioned is a format whose judging parts are runs of bytes.
type sectioned struct {
	kind role.Role
	find func(source string) []section
	// found saves reading a version again.
	found map[string][]section
}

func newSectioned(kind role.Role, find func(source string) []section) sectioned {
	return sectioned{kind, find, map[string][]section{}}
}

func (s sectioned) role() role.Role { return s.kind }

// sections are in order, do not overlap, have keys of their own, and take whole lines where they can.
func (s sectioned) sections(source string) (sections []section) {
	found, known := s.found[source]
	if !known {
		found = s.find(source)
		s.found[source] = found
	}
	if len(found) > maxSections {
		return []section{{end: len(source)}}
	}
	slices.SortStableFunc(found, func(a, b section) int { return a.start - b.start })
	done, seen := 0, map[string]int{}
	for _, part := range found {
		if part.start < done {
			continue
		}
		lead := len(strings.TrimRight(source[:part.start], " \t"))
		tail := strings.TrimLeft(source[part.end:], " \t\r")
		if part.start < part.end && (lead == 0 || source[lead-1] == '\n') && source[part.end-1] != '\n' && (tail == "" || tail[0] == '\n') {
			part.start, part.end = max(lead, done), min(len(source), len(source)-len(tail)+1)
		}
		seen[part.key]++
		part.key += "#" + strconv.Itoa(seen[part.key])
		sections, done = append(sections, part), part.end
	}
	return sections
}

func (s sectioned) judges(source string) string {
	var out strings.Builder
	for _, part := range s.sections(source) {
		out.WriteString(endLine(source[part.start:part.end]))
	}
	return out.String()
}

// rest has spaces in the place of the sections, so that other lines keep their numbers.
func (s sectioned) rest(source string) string {
	out := []byte(source)
	for _, part := range s.sections(source) {
		blank(out[part.start:part.end])
	}
	return string(out)
}

func (s sectioned) graft(into, from string) string {
	type splice struct {
		start, end int
		content    string
	}
	var splices []splice
	theirs, wanted := s.sections(from), map[string]section{}
	for _, part := range theirs {
		wanted[part.key] = part
	}
	ours := s.sections(into)
	for _, part := range ours {
		other, found := wanted[part.key]
		delete(wanted, part.key)
		own, content := into[part.start:part.end], from[other.start:other.end]
		if !found && part.place == withOwner || part.list && onlyGrows(content, own) && found || s.kind == role.Script && buildsMore(content, own) {
			continue
		}
		if strings.HasSuffix(own, "\n") {
			content = endLine(content)
		}
		splices = append(splices, splice{part.start, part.end, content})
	}
	var edits []edit
	for _, part := range theirs {
		if _, isMissing := wanted[part.key]; !isMissing || part.place == withOwner {
			continue
		}
		at, content := len(into), from[part.start:part.end]
		if part.place == inContext {
			if edits == nil {
				edits = (&differ{linesLeft: maxCompared}).edits(bare(linesOf(from)), bare(linesOf(into)))
			}
			at = placeIn(into, strings.Count(from[:part.start], "\n"), edits)
		}
		if at > 0 && into[at-1] != '\n' {
			content = "\n" + content
		}
		splices = append(splices, splice{at, at, endLine(content)})
	}
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var out strings.Builder
	done := 0
	for _, change := range splices {
		out.WriteString(into[done:max(done, change.start)] + change.content)
		done = max(done, change.end)
	}
	return out.String() + into[done:]
}

// placeIn finds the offset in a text for a line of the text that it was edited from.
func placeIn(source string, oldLine int, edits []edit) (offset int) {
	line := oldLine
	for _, e := range edits {
		if e.oldStart <= oldLine && oldLine < e.oldEnd {
			line = e.start
		} else if e.oldEnd <= oldLine {
			line = oldLine + e.end - e.oldEnd
		}
	}
	for passed := range strings.Lines(source) {
		if line--; line < 0 {
			break
		}
		offset += len(passed)
	}
	return offset
}

func onlyGrows(old, now string) bool {
	items := setOf(pathWord().FindAllString(now, -1))
	return !slices.ContainsFunc(pathWord().FindAllString(old, -1), func(item string) bool { return !items[item] })
}

var compiled = text.Pattern(`[ \t]+[\w./-]+\.(?:c|cc|cpp|h|o|java)\b`)

// buildsMore reports whether a recipe only names more files to compile.
func buildsMore(old, now string) bool {
	return old != "" && onlyGrows(old, now) && compiled().ReplaceAllString(old, "") == compiled().ReplaceAllString(now, "")
}

func endLine(part string) string {
	if part == "" || strings.HasSuffix(part, "\n") {
		return part
	}
	return part + "\n"
}
