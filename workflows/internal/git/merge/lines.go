package merge

import (
	"slices"
	"strings"
)

// mergeLines cuts the texts at the lines that both sides have certainly kept, and merges each stretch between them.
func (m *merger) mergeLines(ancestorText, ourText, theirText string) (merged string, clean bool) {
	split := func(text string) []string { return slices.Collect(strings.Lines(text)) }
	ancestor, ours, theirs := split(ancestorText), split(ourText), split(theirText)
	// The end of the text closes the last stretch.
	inOurs, inTheirs := append(m.kept(ancestor, ours), len(ours)), append(m.kept(ancestor, theirs), len(theirs))
	var out strings.Builder
	clean = true
	a, o, t := 0, 0, 0
	for line := range inOurs {
		if inOurs[line] == gone || inTheirs[line] == gone {
			continue
		}
		ourPart, theirPart := ours[o:inOurs[line]], theirs[t:inTheirs[line]]
		stretch, ok := pick(join(ancestor[a:line]), join(ourPart), join(theirPart))
		if !ok {
			clean, stretch = false, m.marked(ourPart, theirPart, lineEnding(ourText, theirText))
		}
		out.WriteString(stretch)
		if line < len(ancestor) {
			out.WriteString(ancestor[line])
		}
		a, o, t = line+1, inOurs[line]+1, inTheirs[line]+1
	}
	return out.String(), clean
}

func join(lines []string) string { return strings.Join(lines, "") }

// lineEnding is that of the first whole line.
func lineEnding(texts ...string) string {
	for _, text := range texts {
		if line, _, whole := strings.Cut(text, "\n"); whole && strings.HasSuffix(line, "\r") {
			return "\r\n"
		} else if whole {
			break
		}
	}
	return "\n"
}

// marked puts git's markers round the lines in which the sides differ.
func (m *merger) marked(ours, theirs []string, ending string) string {
	shorter, head, tail := min(len(ours), len(theirs)), 0, 0
	for head < shorter && ours[head] == theirs[head] {
		head++
	}
	for head+tail < shorter && ours[len(ours)-1-tail] == theirs[len(theirs)-1-tail] {
		tail++
	}
	differing := func(lines []string) string {
		text := join(lines[head : len(lines)-tail])
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += ending
		}
		return text
	}
	return join(ours[:head]) + "<<<<<<< " + m.names[our] + ending + differing(ours) + "=======" + ending +
		differing(theirs) + ">>>>>>> " + m.names[their] + ending + join(ours[len(ours)-tail:])
}
