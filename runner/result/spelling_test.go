package result

import (
	"strings"
	"testing"
)

const blackFlag = "\U0001F3F4"

var glyphs = []string{
	"👩\u200d💻", "👩🏽\u200d💻", "👨\u200d👩\u200d👧\u200d👦", "❤\ufe0f\u200d🔥", "🏳\ufe0f\u200d🌈", "🤷\u200d♀\ufe0f", "🙂\u200d↔\ufe0f", "⚠\ufe0f", "ℹ\ufe0f", "☺\ufe0e",
	"1\ufe0f\u20e3", blackFlag + "\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F", "🇳🇿", "e\u0301", "葛\U000E0100",
}

func TestSpellingIsKept(t *testing.T) {
	words := []string{"می\u200cخواهم", "क्\u200dष", "ශ්\u200dරී", "അവന്\u200d", "ภาษา\u200bไทย", "שלום\u200f!", "ᠭ\u180bᠠ", "\u0600١٢"}
	for _, word := range append(words, glyphs...) {
		text := "Fix " + word + " here"
		if got := Headline(text, 72); got != text {
			t.Errorf("the headline of %+q is %+q", text, got)
		}
		r := Result{Said: text, Notes: []string{text}, Changed: []File{{Path: text}}}
		if got := r.Markdown(65536); strings.Count(got, text) != 3 {
			t.Errorf("%+q is not kept in:\n%+q", text, got)
		}
	}
}

func TestWhatSpellsNothingIsNotKept(t *testing.T) {
	for text, want := range map[string]string{
		"a\u200db":                         "a\ufffdb",
		"👩\u200d\u200d💻":                   "👩\ufffd\ufffd💻",
		"⚠\ufe0f\ufe0f\ufe01\U000E0100":    "⚠\ufe0f",
		"a\ufe0f\u200d💻":                   "a\ufffd💻",
		"ی\u200c\u200d\u200c":              "ی\u200c\ufffd\ufffd",
		blackFlag + "\U000E0068\U000E007F": blackFlag + "\ufffd\ufffd",
		"ש\u202e":                          "ש\ufffd",
	} {
		if got := clean(text); got != want {
			t.Errorf("%+q gives %+q, want %+q", text, got, want)
		}
	}
	if got := Headline("Donau\u00addampf\u200bschiff, Auf\u200clage \u200e@\u2060team", 72); got != "Donaudampfschiff, Auflage ＠team" {
		t.Errorf("got %+q", got)
	}
}
