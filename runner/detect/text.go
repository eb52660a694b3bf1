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
	// Only a value, or a command to copy, is worth a long line.
	valueRunes, lineRunes = 400, 160
	// maxAlike is at how many places the same remark is shown, and maxRemarks how many are under one heading.
	maxAlike, maxRemarks = 3, 60
)

// Text says what was found and where, what was not taken, and why there is no check. A terminal acts on none of it.
func (f Found) Text() string {
	var found []source.Remark
	for _, o := range f.Origins {
		found = append(found, source.Remark{Where: o.From, Text: o.Key + ": " + o.Value})
	}
	report := section("Found:", found, valueRunes) + section("Passed over:", brief(f.PassedOver), lineRunes) +
		section("Could not read:", f.Unreadable, lineRunes) + section("No check is suggested, because:", brief(f.Doubts), lineRunes) +
		section("These commands run tests:", f.Withheld, valueRunes)
	if len(f.Doubts) > 0 {
		report += "Set accept in " + config.Path + ", and try it with `surehand verify`.\n\n"
	}
	return report
}

// brief says each thing once. A remark that is made at many places stands under the first, with their number.
func brief(remarks []source.Remark) (kept []source.Remark) {
	places := map[string][]string{}
	for _, remark := range remarks {
		if !slices.Contains(places[remark.Text], remark.Where) {
			places[remark.Text] = append(places[remark.Text], remark.Where)
			kept = append(kept, remark)
		}
	}
	kept = slices.DeleteFunc(kept, func(r source.Remark) bool { return len(places[r.Text]) > maxAlike && r.Where != places[r.Text][0] })
	for i, remark := range kept {
		if n := len(places[remark.Text]); n > maxAlike {
			kept[i].Where += fmt.Sprintf(" and %d others", n-1)
		}
	}
	if more := len(kept) - maxRemarks; more > 0 {
		return append(kept[:maxRemarks], source.Remark{Where: "elsewhere", Text: fmt.Sprintf("%d more", more)})
	}
	return kept
}

// section lists remarks under their places.
func section(heading string, remarks []source.Remark, runes int) string {
	if len(remarks) == 0 {
		return ""
	}
	lines := []string{heading}
	for i, remark := range remarks {
		if i == 0 || remark.Where != remarks[i-1].Where {
			lines = append(lines, "  "+text.OneLine(remark.Where, lineRunes))
		}
		lines = append(lines, "    "+text.OneLine(remark.Text, runes))
	}
	return strings.Join(lines, "\n") + "\n\n"
}
