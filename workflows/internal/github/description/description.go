// Package description keeps Surehand's report apart from what people write in a pull request's description.
package description

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/surehand-dev/surehand/runner/text"
)

const (
	// maxChars is GitHub's limit.
	maxChars = 65_536
	// leastReport is room for a report's outcome and cost.
	leastReport = 200
	beginMarker = "<!-- surehand report/v1: Surehand replaces what follows. Write above this line, or below its end. -->"
	endMarker   = "<!-- surehand report/v1 ends: %s -->"
)

var (
	begin = text.Pattern(`<!-- surehand report/v1:[^<>\n]*-->(?:\r?\n)?`)
	end   = text.Pattern(`<!-- surehand report/v1 ends: ([\w-]*) -->(?:\r?\n)?`)
)

// Prints has a short hash of each line of a report, by which the line is known among a person's.
type Prints string

func printOf(text string) string {
	sum := sha256.Sum256([]byte(strings.TrimSpace(text)))
	return base64.RawURLEncoding.EncodeToString(sum[:6])
}

// printsOf gives the same for a report that has been through the web editor.
func printsOf(report string) Prints {
	var prints []string
	for line := range strings.Lines(report) {
		if !blank(line) {
			prints = append(prints, printOf(line))
		}
	}
	return Prints(strings.Join(prints, " "))
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }

// HasReport reports whether a description has Surehand's marked section, or begins as one without markers did.
func HasReport(body string) bool { return begin().MatchString(body) || strings.HasPrefix(body, "## ") }

// Frame is all of a description that is not the report.
type Frame struct{ Above, Below string }

// Around returns the description with a report that fits the room that is left. With too little it has none, and the
// Prints are empty.
func (f Frame) Around(report func(limit int) string) (string, Prints) {
	if f.Above != "" && !strings.HasSuffix(f.Above, "\n") {
		f.Above += "\n"
	}
	whole := func(text string) string {
		return f.Above + beginMarker + "\n" + text + "\n" + fmt.Sprintf(endMarker, printOf(string(printsOf(text)))) + "\n" + f.Below
	}
	room := maxChars - utf8.RuneCountInString(whole(""))
	if room >= leastReport {
		text := report(room)
		return whole(text), printsOf(text)
	}
	if f.Below == "" {
		return strings.TrimSuffix(f.Above, "\n"), ""
	}
	return f.Above + f.Below, ""
}

// FrameOf takes the report out of a description. written are the Prints of that report, if they are known. What a
// person has added or changed within it goes below it.
func FrameOf(body string, written Prints) Frame {
	var f Frame
	opening := begin().FindStringIndex(body)
	if opening != nil {
		f.Above, body = body[:opening[0]], body[opening[1]:]
	}
	// The last one, since a report can quote anything.
	closings := end().FindAllStringSubmatchIndex(body, -1)
	if len(closings) > 0 {
		at := closings[len(closings)-1]
		sum := body[at[2]:at[3]]
		body, f.Below = body[:at[0]], body[at[1]:]
		if sum == printOf(string(printsOf(body))) {
			return f
		}
	}
	lines := strings.SplitAfter(body, "\n")
	var ours []bool
	if written == "" {
		ours = byWording(lines)
	} else {
		ours = byPrints(lines, strings.Fields(string(written)), opening != nil && len(closings) > 0)
	}
	above, below := without(lines, ours)
	if below != "" && f.Below != "" && !strings.HasSuffix(below, "\n") {
		below += "\n"
	}
	return Frame{f.Above + above, below + f.Below}
}

// without returns what stands before the first of our lines, and the other lines after it.
func without(lines []string, ours []bool) (above, below string) {
	var runs []string
	var run strings.Builder
	for i, line := range lines {
		if ours[i] {
			runs = append(runs, run.String())
			run.Reset()
		} else {
			run.WriteString(line)
		}
	}
	runs = append(runs, run.String())
	for _, text := range runs[1:] {
		if blank(text) {
			continue
		}
		if below != "" && !strings.HasPrefix(strings.TrimPrefix(text, "\r"), "\n") {
			below += "\n"
		}
		below += text
	}
	return runs[0], below
}

// byPrints marks the most lines that stand in the order of the report's, so that a person's line which reads like one
// of ours is still theirs. Outside markers, a few such lines make no report.
func byPrints(lines, written []string, marked bool) []bool {
	var places []int
	var found []string
	for i, line := range lines {
		if sum := printOf(line); !blank(line) && slices.Contains(written, sum) {
			places, found = append(places, i), append(found, sum)
		}
	}
	// longest[i][j] is the length of the longest sequence that found[i:] and written[j:] share.
	longest := make([][]uint16, len(found)+1)
	for i := len(found); i >= 0; i-- {
		longest[i] = make([]uint16, len(written)+1)
		for j := len(written) - 1; j >= 0 && i < len(found); j-- {
			if found[i] == written[j] {
				longest[i][j] = longest[i+1][j+1] + 1
			} else {
				longest[i][j] = max(longest[i+1][j], longest[i][j+1])
			}
		}
	}
	ours := make([]bool, len(lines))
	if !marked && !slices.Contains(found, written[0]) && int(longest[0][0])*2 < len(written) {
		return ours
	}
	for i, j := 0, 0; i < len(found) && j < len(written); {
		switch {
		case found[i] == written[j]:
			ours[places[i]] = true
			i, j = i+1, j+1
		case longest[i+1][j] >= longest[i][j+1]:
			i++
		default:
			j++
		}
	}
	return ours
}
