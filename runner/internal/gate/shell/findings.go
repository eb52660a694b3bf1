package shell

import (
	"cmp"
	"slices"
	"strings"
)

// Kind is what a Step does.
type Kind int

// The kinds of step.
const (
	Put    Kind = iota // replaces the content of Path
	Add                // appends to Path
	Edit               // puts a new file in the place of Path
	Copy               // copies From to Path, or into it if it is a folder
	Move               // the same, and From is gone
	Remove             // deletes the file Path
	Commit             // commits in the repository that contains the folder Path
	Amend              // replaces the last commit there
)

// Step is one change that runs at most once. Its paths are absolute but not cleaned, since ".." may follow a link.
type Step struct {
	Kind       Kind
	Path, From string
	// Known means that what is written is Text, or is what From contained when the script and its earlier steps left it.
	Known bool
	Text  string
}

// findings add up to a Verdict.
type findings struct {
	verdict Verdict
	// changes counts the parts that do more than read.
	changes int
	unkeyed bool
	// untraced means that Steps would not be the whole story.
	untraced bool
	// rebuilt means that a repeatable part may have changed any file's content.
	rebuilt bool
}

// note records a part that leaves nothing to look for afterwards.
func (f *findings) note(class Class, why string) {
	f.count(class, why)
	f.unkeyed = f.unkeyed || class == Remote
	f.untraced = f.untraced || class.rank() > Repeatable.rank()
}

func (f *findings) count(class Class, why string) {
	if class.rank() > f.verdict.Class.rank() {
		f.verdict.Class, f.verdict.Why = class, why
	}
	if !f.verdict.Has(class) {
		f.verdict.Classes = append(f.verdict.Classes, class)
	}
	if class != Read {
		f.changes++
	}
}

func (f *findings) outside(why string) { f.verdict.Outside = cmp.Or(f.verdict.Outside, why) }

// step records a part that a probe can look for.
func (w *walker) step(class Class, why string, step Step) {
	w.count(class, why)
	step.Path = w.absolute(step.Path)
	if step.From != "" {
		step.From = w.absolute(step.From)
	}
	if w.repeated || !exact(step.Path+step.From) {
		w.untraced = true
		return
	}
	w.verdict.Steps = append(w.verdict.Steps, step)
}

func (w *walker) absolute(file string) string {
	if !w.spend(len(w.now.dir) + len(file)) {
		return anything
	}
	if strings.HasPrefix(file, "/") {
		return file
	}
	return w.now.dir + "/" + file
}

func (w *walker) conclude() Verdict {
	if w.budget <= 0 {
		const why = "the command is too long or too deeply nested to examine"
		w.note(Opaque, why)
		w.outside(why)
		w.verdict.cutShort, w.unkeyed = true, true
	}
	if len(w.verdict.Classes) == 0 {
		w.note(Read, "it runs no program")
	}
	v := w.verdict
	slices.SortFunc(v.Classes, func(a, b Class) int { return a.rank() - b.rank() })
	v.Keyed = v.Has(Remote) && !w.unkeyed
	if w.untraced {
		v.Steps, v.Entered = nil, nil
	}
	return v
}
