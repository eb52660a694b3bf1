package command

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/surehand-dev/surehand/workflows/internal/command/markdown"
)

// comment is a generated body, with the request that it holds, if any.
type comment struct{ body, request string }

func comments(t *rapid.T) comment {
	pick := func(label string, from ...string) string { return rapid.SampledFrom(from).Draw(t, label) }
	body := strings.Join(rapid.SliceOfN(rapid.SampledFrom(noRequests), 0, 4).Draw(t, "decoys"), "\n\nAnd:\n\n") + "\n\nSo:\n\n"
	request := ""
	if rapid.IntRange(0, 3).Draw(t, "asks") > 0 {
		request = pick("request", append(slices.Sorted(maps.Keys(commentCommands)), commentTasks...)...)
		space := pick("space", " ", "\u00a0", "\u202f")
		body += strings.Repeat(space, rapid.IntRange(0, 3).Draw(t, "indent")) + pick("trigger", trigger, "/Surehand", "/SUREHAND") +
			space + pick("hidden", "", "\u200b", "<!-- stop -->") + strings.ReplaceAll(request, " ", space)
	}
	body += pick("tail", append([]string{"", "\n\n"}, mailTails...)...)
	return comment{pick("mark", "", "\uFEFF") + strings.ReplaceAll(body, "\n", pick("ending", "\n", "\r\n")), request}
}

func TestOnlyTheRequestMatters(t *testing.T) {
	for seed := range 2000 {
		c := rapid.Custom(comments).Example(seed)
		text, found := Find(c.body, trigger)
		if text != c.request || found != (c.request != "") {
			t.Fatalf("seed %d: %q gives %q, %v; want %q", seed, c.body, text, found, c.request)
		}
		got, err := ParseComment(strings.ToUpper(strings.ReplaceAll(text, "\n", " ")))
		if want, is := commentCommands[text]; err != nil || found && (is != (got != nil) || is && *got != want) {
			t.Fatalf("seed %d: %q gives %+v, %v", seed, text, got, err)
		}
		if _, found := Find("> "+strings.ReplaceAll(c.body, "\n", "\n> "), trigger); found {
			t.Fatalf("seed %d: a quote of %q is a request", seed, c.body)
		}
	}
}

func FuzzFind(f *testing.F) {
	for seed := range 20 {
		f.Add(rapid.Custom(comments).Example(seed).body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		text, found := Find(body, trigger)
		if !found && text != "" {
			t.Errorf("%q holds no request, and gives %q", body, text)
		}
		if clean := markdown.Lines(body); len(body) < markdown.MaxBytes/8 && !strings.HasPrefix(clean, "\uFEFF") {
			if again, foundAgain := Find("\uFEFF"+strings.ReplaceAll(clean, "\n", "\r\n"), trigger); again != text || foundAgain != found {
				t.Errorf("%q gives %q, but %q with a byte order mark and CRLF", body, text, again)
			}
		}
		if command, _ := ParseComment(text); command != nil && command.Task != "" &&
			(len(command.Task) < minPrefix || len(command.Task) > IDLength || strings.Trim(command.Task, "0123456789abcdef") != "") {
			t.Errorf("%q names the task %q", text, command.Task)
		}
		if !utf8.ValidString(text) || markdown.Visible(text) != text {
			t.Errorf("%q gives %q", body, text)
		}
		if command, err := ParseComment(text); command != nil && (err != nil || command.Verb == "") {
			t.Errorf("%q gives %+v, %v", text, command, err)
		}
		if _, found := Find("> "+strings.ReplaceAll(markdown.Lines(body), "\n", "\n> "), trigger); found {
			t.Errorf("a quote of %q is a request", body)
		}
	})
}
