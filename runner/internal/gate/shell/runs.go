package shell

import (
	"path"
	"slices"
	"strings"
)

// Runs reports whether any command in the script starts with the pattern's words, in which * matches any characters
// of a word. Programs match by base name, options in the command are passed over, and options in the pattern may
// come anywhere. An argument that is only known at run time matches, and so does a script too large to examine.
func (v Verdict) Runs(pattern string) bool {
	wanted := strings.Fields(pattern)
	if len(wanted) == 0 {
		return false
	}
	program := path.Base(wanted[0])
	return v.cutShort || slices.ContainsFunc(v.commands, func(words []string) bool {
		if len(words) == 0 {
			return false
		}
		name := path.Base(words[0])
		return (wildcardMatch(program, name) || wildcardMatch(program, withoutVersion(name))) && goesOn(words[1:], wanted[1:])
	})
}

func goesOn(words, wanted []string) bool {
	var operands []string
	for _, want := range wanted {
		if !strings.HasPrefix(want, "-") {
			operands = append(operands, want)
		} else if !slices.ContainsFunc(words, func(word string) bool { return isOptionOf(want, word) }) {
			return false
		}
	}
	// reached[n] says that the words so far can be read as options and the first n operands.
	reached := make([]bool, len(operands)+1)
	reached[0] = true
	for i, word := range words {
		// Whether an option takes a value is not known, so the word after one counts both ways.
		skippable := isOption(word) || i > 0 && isOption(words[i-1]) && !strings.Contains(words[i-1], "=")
		for n := len(operands) - 1; n >= 0; n-- {
			reached[n+1] = reached[n+1] || reached[n] && (unknown(word) || wildcardMatch(operands[n], word))
			reached[n] = reached[n] && (skippable || unknown(word))
		}
	}
	return reached[len(operands)]
}

// isOption includes a toolchain, as in "cargo +nightly".
func isOption(word string) bool { return strings.IndexAny(word, "-+") == 0 }

// isOptionOf finds -rf in -fr and -rfv, and --force in --force=true.
func isOptionOf(want, word string) bool {
	name, _, _ := strings.Cut(word, "=")
	if wildcardMatch(want, word) || wildcardMatch(want, name) {
		return true
	}
	isCluster := func(s string) bool { return len(s) > 1 && s[0] == '-' && s[1] != '-' }
	return isCluster(want) && isCluster(word) && strings.Trim(want, word) == ""
}

// wildcardMatch knows only *, which unlike that of path.Match also matches a slash.
func wildcardMatch(pattern, word string) bool {
	head, tail, starred := strings.Cut(pattern, "*")
	if !starred {
		return pattern == word
	}
	rest, ok := strings.CutPrefix(word, head)
	for ok {
		var piece string
		piece, tail, starred = strings.Cut(tail, "*")
		if !starred {
			return strings.HasSuffix(rest, piece)
		}
		_, rest, ok = strings.Cut(rest, piece)
	}
	return false
}
