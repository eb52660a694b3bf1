package command

import (
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/text"
)

// maxAttributionLines allows for a mail program's wrapping.
const maxAttributionLines = 3

var (
	// attribution introduces a quoted mail. Other languages are known by the address, which GitHub may mask.
	attribution = text.Pattern(`(?is)^(?:on\s.*\bwrote|[^\n]*\d\d[:.]\d\d.*(?:@github\.com|\*\*\*@\*\*\*).*):$`)
	// originalMessage introduces a mail that follows without quote marks.
	originalMessage = text.Pattern(`(?i)^(?:-{3,} ?(?:original|forwarded) message ?-{3,}\n|_{10,}\n\S+ ?: .*@|from: .*\n(?:sent|date): )`)
)

func (l line) blank() bool  { return strings.TrimSpace(l.text) == "" }
func (l line) quoted() bool { return !l.code && strings.HasPrefix(strings.TrimSpace(l.text), ">") }

func joined(lines []line) string {
	texts := make([]string, len(lines))
	for i, l := range lines {
		texts[i] = strings.TrimSpace(l.text)
	}
	return strings.Join(texts, "\n")
}

func withoutOriginalMessage(lines []line) []line {
	for i, l := range lines {
		if !l.code && originalMessage().MatchString(joined(lines[i:min(i+2, len(lines))])) {
			return lines[:i]
		}
	}
	return lines
}

// withoutQuotedMail drops the quote that a mail program added. A quote with no sign of that is part of the request.
func withoutQuotedMail(lines []line) (kept []line) {
	for len(lines) > 0 {
		if lines[0].blank() {
			kept, lines = append(kept, lines[0]), lines[1:]
			continue
		}
		intro := attributionLength(lines)
		end := intro
		for end < len(lines) && (lines[end].quoted() || lines[end].blank()) {
			end++
		}
		quote := lines[intro:end]
		isMail := intro > 0 && (end == len(lines) || slices.ContainsFunc(quote, line.quoted)) ||
			strings.Contains(strings.ToLower(joined(quote)), "reply to this email directly")
		if isMail {
			kept = append(kept, line{text: "\n"})
		} else {
			end = max(end, 1)
			kept = append(kept, lines[:end]...)
		}
		lines = lines[end:]
	}
	return kept
}

// attributionLength counts the lines of the attribution with which lines begin, if they do.
func attributionLength(lines []line) int {
	for n := 1; n <= min(maxAttributionLines, len(lines)); n++ {
		if last := lines[n-1]; last.code || last.blank() || n > 1 && attribution().MatchString(joined(lines[n-1:n])) {
			return 0
		}
		if attribution().MatchString(strings.TrimPrefix(joined(lines[:n]), "> ")) {
			return n
		}
	}
	return 0
}
