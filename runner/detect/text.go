package detect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/detect/source"
	"github.com/surehand-dev/surehand/runner/text"
)

const (
	lineRunes = 160
	// maxRemarks is how many are listed under one heading.
	maxRemarks = 40
)

// Text says what was found and where, what was not taken, and why there is no check. A terminal acts on none of it.
func (f Found) Text() string {
	var found []source.Remark
	for _, o := range f.Origins {
		found = append(found, source.Remark{Where: o.From, Text: o.Key + ": " + o.Value})
	}
	report := section("Found:", found, len(found)) + section("Passed over:", f.PassedOver, maxRemarks) + section("Could not read:", f.Unreadable, len(f.Unreadable))
	if len(f.Doubts) > 0 {
		report += section("No check is suggested, because:", f.Doubts, maxRemarks) +
			"Set accept in " + config.Path + ", and try it with `surehand verify`.\n"
	}
	return report
}

// section lists remarks under their places, each of which is named once.
func section(heading string, remarks []source.Remark, most int) string {
	if len(remarks) == 0 {
		return ""
	}
	var places []string
	lines, shown, more := map[string][]string{}, 0, 0
	for _, remark := range remarks {
		place, line := text.OneLine(remark.Where, lineRunes), text.OneLine(remark.Text, lineRunes)
		if slices.Contains(lines[place], line) {
			continue
		} else if shown == most {
			more++
			continue
		}
		if lines[place] == nil {
			places = append(places, place)
		}
		lines[place], shown = append(lines[place], line), shown+1
	}
	report := heading + "\n"
	for _, place := range places {
		report += "  " + place + "\n    " + strings.Join(lines[place], "\n    ") + "\n"
	}
	if more > 0 {
		report += fmt.Sprintf("  and %d more\n", more)
	}
	return report + "\n"
}
