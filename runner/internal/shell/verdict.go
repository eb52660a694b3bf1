// Package shell tells from a command's syntax tree what running it may do. It prevents accidents and is no
// security boundary: the sandbox is.
package shell

import (
	"path"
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
	Append      Class = "append"
	Remote      Class = "remote"
	Opaque      Class = "opaque"
	Destructive Class = "destructive"
)

// Place is where a command runs: the workspace's root, $HOME and the task's own $TMPDIR.
type Place struct{ Dir, Home, Scratch string }

// Outside reports whether file lies in neither the workspace nor the scratch folder. It follows no links.
func (p Place) Outside(file string) bool {
	if !path.IsAbs(file) {
		file = path.Join(p.Dir, file)
	}
	file = path.Clean(file) + "/"
	return !strings.HasPrefix(file, p.Dir+"/") && (p.Scratch == "" || !strings.HasPrefix(file, p.Scratch+"/"))
}

// Verdict is what a script may do.
type Verdict struct {
	Class   Class
	Classes []Class
	Why     string
	Outside string
	Keyed   bool
}

// Classify gives every script the class for doubt.
func Classify(script string, place Place) Verdict {
	return Verdict{Class: Opaque, Classes: []Class{Opaque}, Why: "the command was not examined"}
}

// Has reports whether any part has the class.
func (v Verdict) Has(class Class) bool { return slices.Contains(v.Classes, class) }

// Rerunnable reports whether running the script again, after a crash at any point in it, is harmless.
func (v Verdict) Rerunnable() bool { return false }

// Runs reports whether the script holds a command that starts with the pattern's words.
func (v Verdict) Runs(pattern string) bool { return false }
