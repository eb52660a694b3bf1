package language

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/detect/source"
)

const makefiles list = "GNUmakefile Makefile makefile"

type rule struct{ needs, recipe []string }

// makefile is as much of one as can be read without running make. Conditions and includes are not followed.
type makefile struct {
	rules     map[string]rule
	variables map[string]string
	first     string
}

func parseMakefile(text string) makefile {
	m := makefile{rules: map[string]rule{}, variables: map[string]string{"MAKE": "make"}}
	assignment := regexp.MustCompile(`^(?:export\s+)?(\w+)\s*([:?+]*)=\s*(.*)`)
	var targets []string
	for line := range strings.SplitSeq(code(strings.ReplaceAll(text, "\\\n", " ")), "\n") {
		if strings.HasPrefix(line, "\t") {
			recipe := strings.TrimLeft(line, "\t @-+")
			if strings.Contains(line[:len(line)-len(recipe)], "-") {
				recipe += " || true"
			}
			m.extend(targets, nil, recipe)
			continue
		}
		line, _, _ = strings.Cut(line, "#")
		names, needs, isRule := strings.Cut(line, ":")
		if groups := assignment.FindStringSubmatch(line); groups != nil {
			m.variables[groups[1]] = cmp.Or(m.variables[groups[1]], groups[3])
		} else if isRule && !strings.HasPrefix(line, ".") && !strings.Contains(needs, "=") {
			const maxTargets = 20
			targets = strings.Fields(names)
			targets = targets[:min(len(targets), maxTargets)]
			m.first = cmp.Or(m.first, firstOf(targets))
			m.extend(targets, strings.Fields(strings.Trim(needs, ":")))
		}
	}
	return m
}

func (m makefile) extend(targets, needs []string, recipe ...string) {
	for _, target := range targets {
		old := m.rules[target]
		m.rules[target] = rule{append(old.needs, needs...), append(old.recipe, recipe...)}
	}
}

// expand replaces the variables that the file sets, one level deep. Others become command substitutions to the shell's parser.
func (m makefile) expand(line string) string {
	const maxValueBytes = 200
	line = regexp.MustCompile(`\$[({]\w+[)}]`).ReplaceAllStringFunc(line, func(use string) string {
		value := m.variables[use[2:len(use)-1]]
		return value[:min(len(value), maxValueBytes)]
	})
	return strings.ReplaceAll(line, "$$", "$")
}

func (m makefile) judge(c command, target string) (verdicts []verdict) {
	*c.followed++
	r, found := m.rules[target]
	if !found || *c.followed > maxFollowed {
		return []verdict{{}}
	}
	for _, need := range r.needs {
		if _, isTarget := m.rules[need]; isTarget || !strings.ContainsAny(need, "./|") {
			verdicts = append(verdicts, m.judge(c, need)...)
		}
	}
	for _, line := range r.recipe[:min(len(r.recipe), maxFollowed)] {
		verdicts = append(verdicts, c.script(m.expand(line))...)
	}
	return verdicts
}

func (c command) make() verdict {
	c.dir = path.Join(c.dir, c.option("-C --directory"))
	var text string
	for _, name := range append([]string{c.option("-f --file")}, makefiles.all()...) {
		if text == "" && name != "" {
			text = c.file(name)
		}
	}
	m := parseMakefile(text)
	var targets []string
	for i, arg := range c.args {
		isValue := i > 0 && list("-C -f -j --directory --file").has(c.args[i-1]) && (c.args[i-1] != "-j" || number(arg) > 0)
		if !isValue && !strings.HasPrefix(arg, "-") && !strings.ContainsAny(arg, "=$") {
			targets = append(targets, arg)
		}
	}
	if len(targets) == 0 {
		targets = []string{cmp.Or(m.first, "all")}
	}
	var verdicts []verdict
	for _, target := range targets {
		verdicts = append(verdicts, m.judge(c, target)...)
	}
	v := strictly(verdicts)
	switch {
	case slices.ContainsFunc(targets, func(target string) bool { return byName(target) == Publish }):
		v.kind = Publish
	case v.kind <= harmless && compilesC(c, text):
		// A compiler's rules cannot be followed, but the names of these targets are a convention.
		return verdict{source.C, verbs{test: "test tests check", build: "all build " + list(m.first)}.kind(targets...)}
	}
	return v
}
