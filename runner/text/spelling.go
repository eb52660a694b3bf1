package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	nonJoiner  = '\u200c'
	joiner     = '\u200d'
	textStyle  = '\ufe0e'
	emojiStyle = '\ufe0f'
	keycap     = '\u20e3'
	blackFlag  = "\U0001F3F4"
	// longestGlyph is in bytes. Past it, a run of marks is no longer one sign, and may be cut.
	longestGlyph = 64
)

var (
	// regionTags follow a black flag to make that of England, Scotland or Wales.
	regionTags = []string{
		"\U000E0067\U000E0062\U000E0065\U000E006E\U000E0067\U000E007F",
		"\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F",
		"\U000E0067\U000E0062\U000E0077\U000E006C\U000E0073\U000E007F",
	}
	joinedScripts = []*unicode.RangeTable{unicode.Arabic, unicode.Syriac, unicode.Nko, unicode.Mongolian, unicode.Hebrew, unicode.Devanagari,
		unicode.Bengali, unicode.Gurmukhi, unicode.Gujarati, unicode.Oriya, unicode.Tamil, unicode.Telugu, unicode.Kannada, unicode.Malayalam,
		unicode.Sinhala, unicode.Myanmar, unicode.Khmer, unicode.Tibetan, unicode.Tifinagh}
	unspacedScripts    = []*unicode.RangeTable{unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar}
	rightToLeftScripts = []*unicode.RangeTable{unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana, unicode.Nko}
)

// MapExceptSpelling is strings.Map, but it passes over each invisible character that helps to spell the emoji or the
// word beside it. A run of them spells nothing, so it cannot carry a hidden message past the mapping.
func MapExceptSpelling(mapping func(rune) rune, text string) string {
	var out strings.Builder
	out.Grow(len(text))
	before, flagEnd := ' ', 0
	for at, r := range text {
		if strings.HasPrefix(text[at:], blackFlag) {
			for _, tags := range regionTags {
				if strings.HasPrefix(text[at+len(blackFlag):], tags) {
					flagEnd = at + len(blackFlag) + len(tags)
				}
			}
		}
		_, size := utf8.DecodeRuneInString(text[at:])
		after, _ := utf8.DecodeRuneInString(text[at+size:])
		kept := at < flagEnd || r >= utf8.RuneSelf && spells(before, r, after)
		if kept {
			out.WriteRune(r)
		} else if mapped := mapping(r); mapped >= 0 {
			out.WriteRune(mapped)
		}
		before = r
		if !kept && isInvisible(r) {
			before = ' '
		}
	}
	return out.String()
}

// spells reports whether r is an invisible character that belongs between its neighbours.
func spells(before, r, after rune) bool {
	follows := func(scripts ...*unicode.RangeTable) bool {
		return !isInvisible(before) && unicode.In(before, scripts...)
	}
	switch {
	case r == joiner && (isPicture(before) || before == emojiStyle) && isPicture(after):
		return true
	case r == joiner, r == nonJoiner:
		// Arabic's vowel signs and its stretching stroke belong to no one script.
		return follows(joinedScripts...) || before >= '\u0640' && before <= '\u0655'
	case r == emojiStyle, r == textStyle:
		return isPicture(before) || after == keycap && strings.ContainsRune("0123456789#*", before)
	case r >= '\ufe00' && r <= '\ufe02', r >= '\U000E0100' && r <= '\U000E011F':
		return follows(unicode.Han) || r == '\ufe00' && before >= utf8.RuneSelf && follows(unicode.Sm, unicode.Myanmar)
	case r >= '\u180b' && r <= '\u180f':
		return follows(unicode.Mongolian)
	case r == '\u200b':
		return follows(unspacedScripts...)
	case r == '\u200e', r == '\u200f', r == '\u061c':
		return follows(rightToLeftScripts...) || !isInvisible(after) && unicode.In(after, rightToLeftScripts...)
	}
	return unicode.Is(unicode.Prepended_Concatenation_Mark, r)
}

func isInvisible(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// isPicture takes in all of the emoji's blocks, since new ones come sooner than Go's tables.
func isPicture(r rune) bool {
	return r >= 0x1F000 && r <= 0x1FAFF || r >= utf8.RuneSelf && r != utf8.RuneError && unicode.In(r, unicode.So, unicode.Sm) || strings.ContainsRune("‼⁉ℹ〰〽", r)
}
