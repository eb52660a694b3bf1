// Package text cuts and quotes text that comes from people, models and commands. It imports nothing of ours.
package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Ellipsis marks a cut.
const Ellipsis = "…"

// Head returns the start of text, in at most limit bytes. It splits no emoji, and parts no letter from its marks.
func Head(text string, limit int) string {
	end := min(len(text), max(limit, 0))
	for least := max(end-longestGlyph, 0); end > least && splitsGlyph(text, end); {
		end--
	}
	return strings.ToValidUTF8(text[:end], "")
}

// Tail returns the end of text, in at most limit bytes. It splits no emoji, and parts no letter from its marks.
func Tail(text string, limit int) string {
	start := len(text) - min(len(text), max(limit, 0))
	for most := start + longestGlyph; start < most && splitsGlyph(text, start); {
		start++
	}
	return strings.ToValidUTF8(text[start:], "")
}

// TrimmedTail is the end of what a command printed, in at most limit bytes, with no white space around it.
func TrimmedTail(output string, limit int) string { return strings.TrimSpace(Tail(output, limit)) }

// Clip keeps the start of text, in at most limit bytes, and marks a cut.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	if limit < len(Ellipsis) {
		return ""
	}
	return Head(text, limit-len(Ellipsis)) + Ellipsis
}

// ClipStart keeps the end of text, in at most limit bytes, and marks a cut.
func ClipStart(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return Ellipsis + Tail(text, limit-len(Ellipsis))
}

// Ends keeps each bytes at both ends of a text that is longer than limit, with gap on a line between them.
func Ends(text string, limit, each int, gap string) string {
	if len(text) <= limit {
		return text
	}
	return Head(text, each) + "\n" + gap + "\n" + Tail(text, each)
}

func splitsGlyph(text string, at int) bool {
	if at == 0 || at == len(text) {
		return false
	}
	isFlagHalf := func(r rune) bool { return unicode.Is(unicode.Regional_Indicator, r) }
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	if isFlagHalf(after) {
		halves := utf8.RuneCountInString(text[len(strings.TrimRightFunc(text[:at], isFlagHalf)):at])
		return halves%2 == 1
	}
	skinTone := after >= 0x1F3FB && after <= 0x1F3FF
	return !utf8.RuneStart(text[at]) || before == joiner || unicode.Is(unicode.Bidi_Control, before) || skinTone || isInvisible(after) || unicode.IsMark(after)
}
