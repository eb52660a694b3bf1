// Package shell tells from a command's syntax tree what running it may do. It prevents accidents and is no
// security boundary: the sandbox is. It never looks at the disk, so it follows no links.
package shell

import (
	"slices"
	"strings"
)

// Class is a kind of thing that a command does.
type Class string

// The classes, from the laxest to the strictest.
const (
	Read        Class = "read"
	Repeatable  Class = "repeatable"
	Write       Class = "write"
	Append      Class = "append" // also a commit
	Remote      Class = "remote"
	Opaque      Class = "opaque"
	Destructive Class = "destructive"
)

var byStrictness = []Class{Read, Repeatable, Write, Append, Remote, Opaque, Destructive}

func (c Class) rank() int { return slices.Index(byStrictness, c) }

// Verdict is what a script may do.
type Verdict struct {
	// Class is the strictest of Classes, and Why says in a phrase what earned it.
	Class Class
	Why   string
	// Classes lists every class that any part has, the laxest first.
	Classes []Class
	// Outside is empty, or says how the script writes outside its Place or to a path that cannot be known.
	Outside string
	// Keyed means that there are remote parts, and that each sends an idempotency key which a retry would repeat.
	Keyed bool
	// Steps are the parts that must not run twice, in order. There are none unless all of them are known.
	Steps []Step
	// Entered are the folders that cd goes to. The paths in Steps are right only if it gets there.
	Entered []string

	commands [][]string
	mentions []mention
	touched  []string
	cutShort bool
}

// Classify examines a bash script that starts in place.Dir.
func Classify(script string, place Place) Verdict {
	w := &walker{place: place, now: startState(place), stdin: anything, functions: map[string]*function{}, budget: fullBudget}
	// The parser reads CRLF as a line's end, where bash takes the CR for part of a file's name.
	w.untraced = strings.Contains(script, "\r")
	if len(script) > maxScriptBytes {
		w.budget = 0
	} else {
		w.script(withoutMarks(script))
	}
	return w.conclude()
}

// Only is the verdict on a call that has one part, of this class.
func Only(class Class) Verdict { return Verdict{Class: class, Classes: []Class{class}} }

// Has reports whether any part has the class.
func (v Verdict) Has(class Class) bool { return slices.Contains(v.Classes, class) }

// Rerunnable reports whether running the script again, after a crash at any point in it, is harmless.
func (v Verdict) Rerunnable() bool {
	return len(v.Classes) > 0 && !slices.ContainsFunc(v.Classes, func(class Class) bool {
		return class.rank() > Repeatable.rank() && (class != Remote || !v.Keyed)
	})
}
