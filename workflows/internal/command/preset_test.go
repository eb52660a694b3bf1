package command

import (
	"strings"
	"testing"
)

func TestPresetAsPeopleTypeIt(t *testing.T) {
	for text, want := range map[string]string{
		"--preset strict fix it":            "fix it",
		"--preset=strict, fix it":           "fix it",
		"\u2014Preset\u00a0Strict: fix it":  "fix it",
		"`--preset strict` fix it":          "fix it",
		"--preset “strict”\r\nfix it":       "fix it",
		"preset: strict fix it":             "fix it",
		"fix it --preset strict":            "fix it",
		"fix it (--preset strict).":         "fix it.",
		"fix it --preset strict please":     "fix it please",
		"fix it\n\n--preset strict":         "fix it",
		"resume 1a2b --preset strict":       "resume 1a2b",
		"resume --preset strict 1a2b":       "resume 1a2b",
		"ask --preset strict why is it so?": "ask why is it so?",
		"fix-ci --preset strict":            "fix-ci",
	} {
		if rest, preset, err := CutPreset(text); rest != want || preset != "strict" || err != nil {
			t.Errorf("%q: got %q, %q, %v", text, rest, preset, err)
		}
	}
	for _, text := range []string{"add a --preset flag", "document `--preset strict`", "make --preset take a list", "remove --preset", "presets are slow",
		"it fails:\n```\ntool --preset fast\n```", "see\n> tool --preset fast", "run `tool --preset fast`", "set preset: strict"} {
		if rest, preset, err := CutPreset(text); rest != text || preset != "" || err != nil {
			t.Errorf("%q: got %q, %q, %v", text, rest, preset, err)
		}
	}
	for text, want := range map[string]string{
		"--preset strcit fix it": `did you mean "strict"?`, "fix it --preset thorogh": `did you mean "thorough"?`, "--preset fix it": "use one of", "--preset": "names no preset",
		"--preset cheap fix it --preset strict": "keep one", "say why --preset cheap is slow": "middle of a sentence",
	} {
		if _, _, err := CutPreset(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestAskAndAnswer(t *testing.T) {
	for text, want := range map[string]*Command{
		"Ask: Why?\nSay.":              {Verb: Ask, More: "Why?\nSay."},
		"`answer 1A2B3C4D5E` Use 42.":  {Verb: Reply, Task: "1a2b3c4d5e", More: "Use 42."},
		"answer 1a2b3c4d5e-1: Use 42.": {Verb: Reply, Task: "1a2b3c4d5e", More: "Use 42."},
		"answer the FIXME in a.go":     nil, "answer bad requests": nil, "asking is slow": nil, "ask-first mode is broken": nil,
	} {
		for _, parse := range []func(string) (*Command, error){Parse, ParseComment} {
			if got, err := parse(text); err != nil || (got == nil) != (want == nil) || got != nil && *got != *want {
				t.Errorf("%q: got %+v, %v", text, got, err)
			}
		}
	}
	if got, err := ParseComment("answer 8080 or so"); got != nil || err != nil || AsReply("Answer: 8080") != "8080" {
		t.Errorf("a number was taken for an id: %+v, %v", got, err)
	}
	for _, text := range []string{"ask", "answer", "answer 1a2b3c4d5e", "answer 1a2b3c4d5e YOUR ANSWER"} {
		if _, err := ParseComment(text); err == nil {
			t.Errorf("%q was not refused", text)
		}
	}
}
