package split

import (
	"encoding/xml"
	"io"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/surehand-dev/surehand/runner/changeset/role"
	"github.com/surehand-dev/surehand/runner/text"
)

// packageJSON is the format of npm's manifest. One that cannot be parsed judges as a whole.
type packageJSON struct{}

func (packageJSON) role() role.Role { return role.Settings }

func judgesPackage(member hujson.ObjectMember) bool {
	return among(member.Name.Value.(hujson.Literal).String(), "scripts config jest mocha ava tap nyc c8 vitest eslintConfig")
}

func parsePackage(source string) (root hujson.Value, object *hujson.Object) {
	const deepest = 10_000 // the parser recurses
	if strings.Count(source, "[")+strings.Count(source, "{") > deepest {
		return root, nil
	}
	root, err := hujson.Parse([]byte(strings.TrimPrefix(source, "\ufeff")))
	if err != nil {
		return root, nil
	}
	object, _ = root.Value.(*hujson.Object)
	return root, object
}

func (packageJSON) members(source string, judging bool) string {
	_, object := parsePackage(source)
	if object == nil {
		return source
	}
	var out strings.Builder
	for _, member := range object.Members {
		if judgesPackage(member) == judging {
			out.WriteString(strings.TrimSpace(member.Name.String()) + ": " + strings.TrimSpace(member.Value.String()) + "\n")
		}
	}
	return out.String()
}

func (p packageJSON) judges(source string) string { return p.members(source, true) }
func (p packageJSON) rest(source string) string   { return p.members(source, false) }

func (p packageJSON) graft(into, from string) string {
	root, ours := parsePackage(into)
	_, theirs := parsePackage(from)
	if ours == nil || theirs == nil {
		return from
	}
	if p.judges(into) == p.judges(from) {
		return into
	}
	if p.rest(into) == p.rest(from) {
		return from
	}
	ours.Members = slices.DeleteFunc(ours.Members, judgesPackage)
	for i, member := range theirs.Members {
		if judgesPackage(member) {
			ours.Members = slices.Insert(ours.Members, min(i, len(ours.Members)), member)
		}
	}
	if len(ours.Members) > 0 {
		ours.Members[len(ours.Members)-1].Value.AfterExtra = nil // or a comma would follow it
	}
	return root.String()
}

var (
	tableHeader = text.Pattern(`^\s*\[\[?([^\[\]]+)\]\]?\s*(?:[#;].*)?\s*$`)
	tableKey    = text.Pattern(`^\s*([\w."' -]+?)\s*=`)
	keyNoise    = strings.NewReplacer(`"`, "", "'", "", " ", "", "\t", "")
)

// tableSections finds the tables and keys of a TOML or INI file whose dotted names judge.
func tableSections(source string, judges func(name string) bool) (sections []section) {
	var table string
	var inTable, inKey bool
	offset, depth, shape := 0, 0, skeleton(hashTokens(), source)
	for line := range strings.Lines(source) {
		start, bones := offset, shape[offset:offset+len(line)]
		offset += len(line)
		header, key := tableHeader().FindStringSubmatch(strings.TrimPrefix(line, "\ufeff")), tableKey().FindStringSubmatch(line)
		switch {
		case depth > 0:
		case header != nil && strings.Contains(bones, "["):
			table = keyNoise.Replace(header[1]) + "."
			inTable, inKey = judges(table), false
			if inTable {
				sections = append(sections, section{key: table, start: start, place: atEnd})
			}
		case key != nil && !inTable && strings.Contains(bones, "="):
			name := table + keyNoise.Replace(key[1]) + "."
			inKey = judges(name)
			if inKey {
				sections = append(sections, section{key: name, start: start, list: strings.HasSuffix(name, "members.")})
			}
		}
		if inTable || inKey {
			sections[len(sections)-1].end = offset
		}
		depth = max(0, depth+strings.Count(bones, "[")+strings.Count(bones, "{")-strings.Count(bones, "]")-strings.Count(bones, "}"))
		inKey = inKey && depth > 0
	}
	return sections
}

var (
	pythonRunner = text.Pattern(`^(?:tool[.:](?:pytest|tox|nox|coverage|poe|taskipy|pdm\.scripts|hatch\.envs\.[^.]+\.scripts)|pytest|tox:tox|testenv|coverage|nosetests|project\.entry-points\.pytest11)[.:]`)
	cargoRunner  = text.Pattern(`^(?:test|profile\.test|package\.autotests|workspace\.(?:members|default-members|exclude)|(?:lib|bin|example)\.(?:test|doctest|harness))\.`)
)

// pythonSetting also takes the settings of a linter that the check runs.
func (r *route) pythonSetting(name string) bool {
	tool, _, _ := strings.Cut(strings.TrimPrefix(name, "tool."), ".")
	return pythonRunner().MatchString(name) || linters[tool] != "" && r.tools[tool]
}

func cargoSetting(name string) bool { return cargoRunner().MatchString(name) }

var mavenProperty = text.Pattern(`^(?:skipTests|skipITs|test|groups|excludedGroups|argLine|testFailureIgnore|(?:maven\.test|surefire|failsafe)\..*)$`)

func mavenSections(source string) (sections []section) {
	type element struct {
		name  string
		start int
	}
	var open []element
	decoder := xml.NewDecoder(strings.NewReader(source))
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	for {
		offset := int(decoder.InputOffset())
		token, err := decoder.RawToken()
		if err != nil {
			return sections
		}
		if start, isStart := token.(xml.StartElement); isStart {
			open = append(open, element{start.Name.Local, offset})
		}
		if _, isEnd := token.(xml.EndElement); !isEnd || len(open) < 2 {
			continue
		}
		closed, parent := open[len(open)-1], open[len(open)-2]
		open = open[:len(open)-1]
		part := section{key: parent.name + "/" + closed.name, start: closed.start, end: int(decoder.InputOffset()), list: closed.name == "modules"}
		const deepest = 10
		if len(open) > deepest {
			continue
		}
		content := source[part.start:part.end]
		isRunner := closed.name == "plugin" && (strings.Contains(content, "maven-surefire-plugin") || strings.Contains(content, "maven-failsafe-plugin"))
		if isRunner || parent.name == "properties" && mavenProperty().MatchString(closed.name) ||
			among(closed.name, "modules testSourceDirectory testResources testExcludes testIncludes") {
			part.key = open[min(1, len(open)-1)].name + "/" + open[max(0, len(open)-2)].name + "/" + part.key
			sections = append(sections, part)
		}
	}
}
