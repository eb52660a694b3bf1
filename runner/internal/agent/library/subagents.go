package library

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/surehand-dev/surehand/runner/changeset"
)

const (
	// SubagentsDir is where Claude Code keeps a project's subagents.
	SubagentsDir = ".claude/agents"
	maxSubagents = 100
)

// Subagent has no field for tools, a model or hooks, so no file can set them.
type Subagent struct {
	Name, Description, Prompt, Path string
	// Ignored lists the keys of its front matter that have no effect here.
	Ignored []string
}

// ReadSubagent reads one file. Without a name, it takes the file's.
func ReadSubagent(path string, data []byte) (Subagent, error) {
	d, err := readDocument(data)
	if err != nil {
		return Subagent{}, err
	}
	s := Subagent{Name: canonical(cmp.Or(d.field("name"), stem(path))), Description: d.description(), Prompt: d.body, Path: path, Ignored: d.ignored()}
	switch {
	case s.Description == "":
		return s, errors.New("it has no description; start it with `description: when to call it` between two lines of ---")
	case s.Prompt == "":
		return s, errors.New("it has no prompt; write one below the front matter")
	}
	return s, checkName(s.Name)
}

// Subagents are keyed by name.
type Subagents map[string]Subagent

// ReadSubagents returns the sound ones, and a sentence on each of the rest.
func ReadSubagents(entries []changeset.Entry) (all Subagents, faults []string) {
	all = Subagents{}
	for _, entry := range markdownAmong(entries) {
		s, err := ReadSubagent(entry.Path, entry.Data)
		if first, taken := all[s.Name]; err == nil && taken {
			err = fmt.Errorf("%q has the name %s already; rename one", first.Path, s.Name)
		} else if err == nil && len(all) == maxSubagents {
			err = fmt.Errorf("there are over %d subagents; remove some", maxSubagents)
		}
		if err != nil {
			faults = append(faults, Unused(entry.Path, err))
		} else {
			all[s.Name] = s
		}
	}
	return all, faults
}

// Names are in order.
func (all Subagents) Names() []string { return slices.Sorted(maps.Keys(all)) }

// Find names the nearest subagent in its error.
func (all Subagents) Find(name string) (Subagent, error) {
	s, found := all[canonical(name)]
	switch {
	case found:
		return s, nil
	case len(all) == 0:
		return s, fmt.Errorf("there is no subagent named %.70q, nor any other in %s", name, SubagentsDir)
	}
	return s, fmt.Errorf("there is no subagent named %.70q; the nearest is %s", name, nearest(canonical(name), all.Names()))
}
