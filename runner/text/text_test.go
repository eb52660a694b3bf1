package text

import (
	"strings"
	"testing"
)

var glyphs = []string{
	"👩\u200d💻", "👩🏽\u200d💻", "👨\u200d👩\u200d👧\u200d👦", "❤\ufe0f\u200d🔥", "🏳\ufe0f\u200d🌈", "🤷\u200d♀\ufe0f", "🙂\u200d↔\ufe0f", "⚠\ufe0f", "ℹ\ufe0f", "☺\ufe0e",
	"1\ufe0f\u20e3", blackFlag + "\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F", "🇳🇿", "e\u0301", "葛\U000E0100",
}

func TestACutSplitsNoGlyph(t *testing.T) {
	for _, glyph := range glyphs {
		text := strings.Repeat(glyph, 3)
		for limit := range len(text) + 2 {
			want := strings.Repeat(glyph, min(limit/len(glyph), 3))
			if head, tail := Head(text, limit), Tail(text, limit); head != want || tail != want {
				t.Errorf("%d bytes of %+q are %+q and %+q", limit, text, head, tail)
			}
		}
	}
}

func TestCutsAndQuotes(t *testing.T) {
	for _, c := range [][2]string{
		{Clip("abcdefg", 7), "abcdefg"},
		{Clip("abcdefg", 6), "abc…"},
		{Clip("abcdefg", 2), ""},
		{ClipStart("abcdefg", 6), "…efg"},
		{TrimmedTail("one two\n", 5), "two"},
		{Ends("abcdef", 6, 2, "-"), "abcdef"},
		{Ends("aébcdéf", 6, 2, "-"), "a\n-\nf"},
		{OneLine(" a\r\n\x1bé  cd", 4), "a é…"},
		{Printable("\x1b[31ma\x00\xff\n"), `a\x00\xff` + "\n"},
		{EscapeInvisible("a\u009b"), `a\u009b`},
		{ShellWord("it's $x"), `'it'\''s $x'`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
