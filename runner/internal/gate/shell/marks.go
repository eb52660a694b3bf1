package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/surehand-dev/surehand/runner/text"
)

// A value is a string in which marks stand for what is only known at run time. They are Unicode noncharacters,
// so they pass through quoting and through a nested script like any other letter.
const (
	anything = "\uFDD0" // any text
	wild     = "\uFDD1" // part of one file name, as a glob or a number gives
	below    = "\uFDD2" // a relative path of any depth that does not climb, "." included
	fresh    = "\uFDD3" // a name that mktemp made up
	effectID = "\uFDD4" // the same on every try
	gap      = "\uFDD5" // between the items of "$@" or an array
)

func isMark(r rune) bool { return r >= '\uFDD0' && r <= '\uFDD5' }

func exact(value string) bool { return !strings.ContainsFunc(value, isMark) }

func unknown(value string) bool { return strings.Contains(value, anything) }

func replaceMarks(value string, with rune) string {
	if exact(value) {
		return value
	}
	return strings.Map(func(r rune) rune {
		if isMark(r) {
			return with
		}
		return r
	}, value)
}

func withoutMarks(script string) string { return replaceMarks(script, '\uFDD0') }

// show makes a value short, and safe to print on one line.
func show(value string) string {
	const limit = 120
	if len(value) > limit {
		value = text.Head(value, limit) + "..."
	}
	value = replaceMarks(value, '*')
	if quoted := strconv.Quote(value); value == "" || quoted[1:len(quoted)-1] != value {
		return quoted
	}
	return value
}

// resolve returns the clean absolute path of file, or anything.
func resolve(dir, file string) string {
	if !path.IsAbs(file) {
		file = dir + "/" + file
	}
	if unknown(file) {
		return anything
	}
	var kept []string
	for name := range strings.SplitSeq(file, "/") {
		switch last := len(kept) - 1; {
		case name == "" || name == "." || name == ".." && last < 0:
		case name != "..":
			kept = append(kept, name)
		case strings.Contains(kept[last], below):
			return anything
		default:
			kept = kept[:last]
		}
	}
	return "/" + strings.Join(kept, "/")
}

// local reports whether value is one relative path that does not climb and is no option.
func local(value string) bool {
	return value != "" && value[0] != '/' && value[0] != '-' && !strings.ContainsAny(value, " \t\n"+anything+gap) &&
		!slices.Contains(strings.Split(value, "/"), "..")
}

func isName(value string) bool {
	return local(value) && value != "." && !strings.ContainsAny(value, "/"+below)
}

func onePath(value string) bool {
	return path.IsAbs(value) && !strings.ContainsAny(value, "\n"+anything+gap) && !strings.Contains(value, " /")
}

// either returns a value that covers both.
func either(a, b string) string {
	switch {
	case a == b:
		return a
	case isName(a) && isName(b):
		return wild
	case local(a) && local(b):
		return below
	case !onePath(a) || !onePath(b):
		return anything
	}
	a, b = resolve("/", a), resolve("/", b)
	if a == anything || b == anything {
		return anything
	}
	left, right, shared := strings.Split(a, "/"), strings.Split(b, "/"), 0
	for shared < min(len(left), len(right)) && left[shared] == right[shared] && !strings.Contains(left[shared], below) {
		shared++
	}
	return path.Join("/", path.Join(left[:shared]...), below)
}

func anyOf(values []string) string {
	if len(values) == 0 {
		return anything
	}
	all := values[0]
	for _, value := range values[1:] {
		all = either(all, value)
	}
	return all
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

// someOf is what is left of a list of paths when lines are dropped, repeated or put in another order.
func someOf(list string) string {
	if list == "" || slices.ContainsFunc(lines(list), exact) {
		return anything
	}
	return list
}

// pathsUnder is a list of paths in or at the roots, by default the current folder.
func pathsUnder(roots []string) string {
	if len(roots) == 0 {
		return below + "\n"
	}
	return strings.Join(roots, "/"+below+"\n") + "/" + below + "\n"
}
