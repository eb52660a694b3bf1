package shell

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// maxVariables bounds the cost of a branch. Further variables are unknown.
const maxVariables = 128

// reflogTag is the variable by which a probe knows its commit. A script that changes it hides that commit.
const reflogTag = "GIT_REFLOG_ACTION"

type variable struct {
	value    string
	exported bool
}

// state is the shell at one point of a script. It is never changed, only replaced. An absent variable is unknown.
type state struct {
	dir       string
	variables map[string]variable
}

func startState(place Place) *state {
	s := &state{dir: anything, variables: map[string]variable{}}
	if place.Dir != "" {
		s.dir = resolve("/", place.Dir)
	}
	for name, value := range map[string]string{"HOME": place.Home, "TMPDIR": place.Scratch, "SUREHAND_EFFECT_ID": effectID, reflogTag: fresh} {
		if value != "" {
			s.variables[name] = variable{value, true}
		}
	}
	return s
}

func (s *state) get(name string) string {
	if name == "PWD" {
		return s.dir
	}
	if v, known := s.variables[name]; known {
		return v.value
	}
	return anything
}

func (s *state) in(dir string) *state { return &state{dir, s.variables} }

func (s *state) with(name, value string, export bool) *state {
	old, known := s.variables[name]
	if !known && (value == anything || len(s.variables) >= maxVariables) {
		return s
	}
	next := &state{s.dir, maps.Clone(s.variables)}
	next.variables[name] = variable{value, export || old.exported}
	return next
}

func (s *state) keeping(keep func(name string, v variable) bool) *state {
	next := &state{s.dir, maps.Clone(s.variables)}
	maps.DeleteFunc(next.variables, func(name string, v variable) bool { return !keep(name, v) })
	return next
}

func (s *state) without(names ...string) *state {
	return s.keeping(func(name string, _ variable) bool { return !slices.Contains(names, name) })
}

func (s *state) bare() *state { return &state{s.dir, map[string]variable{}} }

// withArguments replaces $1 and the rest. With no words they are unknown.
func (s *state) withArguments(words []string) *state {
	s = s.without("@", "1", "2", "3", "4", "5", "6", "7", "8", "9")
	for i, word := range words[:min(len(words), 9)] {
		s = s.with(strconv.Itoa(i+1), word, false)
	}
	if len(words) > 0 {
		s = s.with("@", strings.Join(words, gap), false)
	}
	return s
}

// or returns a state that covers both.
func (s *state) or(other *state) *state {
	both := &state{either(s.dir, other.dir), map[string]variable{}}
	for name, a := range s.variables {
		if b, known := other.variables[name]; known {
			both.variables[name] = variable{either(a.value, b.value), a.exported && b.exported}
		}
	}
	return both
}

func (s *state) size() int {
	size := len(s.dir)
	for _, v := range s.variables {
		size += len(v.value) + 1
	}
	return size
}

func (s *state) equal(other *state) bool {
	return s.dir == other.dir && maps.Equal(s.variables, other.variables)
}
