package command

import (
	"errors"
	"fmt"
	"strings"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/text"
)

const quoteMark = `["'“”‘’]?`

var (
	// Phones turn two hyphens into one dash.
	presetOption = text.Pattern(`(?i)(?:^|[ \t])([(\x60]?)(\p{Pd}{1,2}presets?(?:[ \t]*[=:][ \t]*|[ \t]+|\b)|preset[=:] ?)` +
		`\x60?` + quoteMark + `([\pL\pN]*)` + quoteMark + `[)\x60]?([,.;:!]*)`)
	// beforeOption is all that may stand before an option that leads, and afterOption all that may follow one that ends a line.
	beforeOption = text.Pattern(`(?i)^\s*(?:/?surehand\s*)?(?:(?:please|use|with|ask|answer|resume|approve|deny|fix\p{Pd}\w+)\b[:,]?\s*)*` +
		`(?:[0-9a-f]{4,10}(?:-\d+)?)?\s*$`)
	afterOption = text.Pattern(`(?i)^\s*(?:please|thanks|thank you)?[.!]*\s*$`)
	article     = text.Pattern(`(?i)\b(?:an?|the)\s*$`)
)

// CutPreset takes the option --preset out of a request. It counts at the start or the end of a line. In code, in a
// quote, or as in "add a --preset flag", it is a part of the request.
func CutPreset(text string) (rest, preset string, err error) {
	if !strings.Contains(strings.ToLower(text), "preset") {
		return text, "", nil
	}
	var kept strings.Builder
	fenced := false
	for line := range strings.Lines(withPlainSpaces(text)) {
		start := strings.TrimSpace(line)
		if strings.HasPrefix(start, "```") || strings.HasPrefix(start, "~~~") {
			fenced = !fenced
		}
		isCode := fenced || kept.Len() > 0 && (strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t"))
		// Two looks find a second choice, and bound the work.
		for looks := 0; looks < 2 && !isCode && !strings.HasPrefix(start, ">"); looks++ {
			var name string
			line, name, err = cutFromLine(line, kept.Len() == 0)
			if err != nil {
				return "", "", err
			} else if name == "" {
				break
			} else if preset != "" && preset != name {
				return "", "", fmt.Errorf("the request names the presets %s and %s; keep one", preset, name)
			}
			preset = name
		}
		kept.WriteString(line)
	}
	if preset == "" {
		return text, "", nil
	}
	return strings.TrimSpace(kept.String()), preset, nil
}

func cutFromLine(line string, first bool) (rest, preset string, err error) {
	const (
		mostOptions = 10
		asText      = "If it is a part of the request, put it between backticks, after other words"
	)
	for _, at := range presetOption().FindAllStringSubmatchIndex(line, mostOptions) {
		before, after, name := line[:at[0]], line[at[1]:], strings.ToLower(line[at[6]:at[7]])
		leads, ends := beforeOption().MatchString(before), afterOption().MatchString(after) || at[9] > at[8]
		inCode := strings.Count(line[:at[4]], "`")%2 == 1
		dashed := !strings.EqualFold(line[at[4]:at[4]+1], "p")
		unknown := config.Config{Preset: name}.Check()
		switch {
		case inCode && (!leads || line[at[2]:at[3]] != "`"), !dashed && (!leads || !first), article().MatchString(before):
		case name == "" && leads:
			return "", "", errors.New("--preset names no preset; type one after it, as in --preset thorough")
		case name == "", unknown != nil && !leads && !ends:
		case unknown != nil:
			return "", "", fmt.Errorf("%w\n%s", unknown, asText)
		case !leads && !ends:
			return "", "", fmt.Errorf("--preset %s stands in the middle of a sentence; move it to the start or the end. %s", name, asText)
		case leads:
			return before + after, name, nil
		default:
			return strings.TrimRight(before, " ,") + line[at[8]:], name, nil
		}
	}
	return line, "", nil
}
