package shell

import (
	"slices"
	"strings"
)

func (w *walker) find(_ string, words []string) string {
	w.note(Read, "find only reads")
	roots, expression := findRoots(words)
	out := pathsUnder(roots)
	for i := 0; i < len(expression) && w.spend(len(roots)); i++ {
		switch word, rest := expression[i], expression[i+1:]; word {
		case "-delete":
			w.note(Destructive, "find -delete deletes every file that matches")
			for _, root := range roots {
				w.touches("find -delete", root)
			}
		case "-exec", "-execdir", "-ok", "-okdir":
			command := untilTerminator(rest)
			i += len(command) + 1
			out = someOf(w.forEachFound(roots, command, strings.HasSuffix(word, "dir")))
		case "-fprint", "-fprint0", "-fprintf", "-fls":
			if len(rest) > 0 {
				w.writes("find "+word, Put, rest[0], anything)
			}
		case "-printf", "-ls", "-files0-from":
			out = anything
		default:
			if strings.HasPrefix(word, anything) && !strings.HasPrefix(expression[i-1], "-") {
				w.note(Opaque, "find has an argument that is only known at run time")
			}
		}
	}
	return out
}

// findRoots returns an expression that is empty, or starts with an operator.
func findRoots(words []string) (roots, expression []string) {
	for len(words) > 0 && slices.Contains([]string{"-H", "-L", "-P", "-E", "--"}, words[0]) {
		words = words[1:]
	}
	end := 0
	for end < len(words) && !strings.HasPrefix(words[end], "-") && words[end] != "(" && words[end] != "!" {
		end++
	}
	if end == 0 {
		return []string{"."}, words
	}
	return words[:end], words[end:]
}

func untilTerminator(words []string) []string {
	for i, word := range words {
		if word == ";" || word == "+" && i > 0 && words[i-1] == "{}" {
			return words[:i]
		}
	}
	return words
}

func (w *walker) forEachFound(roots, command []string, inItsFolder bool) string {
	var out strings.Builder
	for _, root := range roots {
		out.WriteString(w.apart(func() string {
			found := root + "/" + below
			w.repeated = true
			if inItsFolder {
				w.goTo([]string{found})
				found = "./" + wild
			}
			return w.run(w.fill(command, "{}", found))
		}))
	}
	return out.String()
}
