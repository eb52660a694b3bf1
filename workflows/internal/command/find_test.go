package command

import (
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/result"
)

const trigger = "/surehand"

func TestRequests(t *testing.T) {
	const list = "do this:\n- a\n  - b\n\n```html\n<!-- kept -->\nOn Monday it wrote:\n> kept\n```\n\n    `<!-- kept -->`"
	for body, want := range map[string]string{
		"> old\r\n\r\n/surehand add tests":                "add tests",
		"\uFEFF\n      /SureHand\u00a0add tests":          "add tests",
		"\u200b/surehand: add\u202e\U000E0041 tests":      "add tests",
		"Thanks!\n  /surehand add tests":                  "add tests",
		"<!-- a -->\n/surehand add <!-- b\nc -->tests":    "add tests",
		"/surehand add tests\n\n<!-- never closed\n\nx":   "add tests",
		"<blockquote>a</blockquote>\n\n/surehand\nfix it": "fix it",
		"/surehand":                            "",
		"/surehand stop\n-- \nSent by phone":   "stop\n-- \nSent by phone",
		"/surehand " + list:                    list,
		"/surehand fix this:\n> panic: no map": "fix this:\n> panic: no map",
		"/surehand a\n/surehand b":             "a\n/surehand b",
		"On Monday, Octocat wrote:\n> /surehand old\n\n/surehand new":           "new",
		"/surehand a\nOn failure, retry.\nOn Monday, Octocat wrote:\n> old":     "a\nOn failure, retry.",
		"/surehand a\n\nOn failure the tool wrote:\n\nnothing":                  "a\n\nOn failure the tool wrote:\n\nnothing",
		"/surehand a\n" + strings.Repeat("1 < 2\n", 2000) + "b<!-- dropped -->": "a\n" + strings.Repeat("1 < 2\n", 2000) + "b",
	} {
		if got, found := Find(body, trigger); !found || got != want {
			t.Errorf("%.80q: got %.200q, %v; want %.200q", body, got, found, want)
		}
	}
}

var mailTails = []string{
	"\n\nOn Mon, 5 Jan 2026 at 10:00, Octocat <notifications@example.com> wrote:\n\n> /surehand old\n>\n> more\n",
	"\nOn Mon, Jan 5, 2026 at 10:00 AM Octocat ***@***.***>\nwrote:\n> old",
	"\n\n> On 5 Jan 2026, at 10:00, Octocat wrote:\n>\n> old",
	"\n\nAm 05.01.2026 um 10:00 schrieb Octocat ***@***.***>:\n\n> old",
	"\n\n> old\n> —\n> Reply to this email directly, or unsubscribe.",
	"\n\n-----Original Message-----\nFrom: Octocat\n\n/surehand old",
	"\n\n________________________________\nFrom: Octocat <notifications@example.com>\nSent: Monday\n\n/surehand old",
}

func TestMailTails(t *testing.T) {
	for _, tail := range mailTails {
		if got, _ := Find("/surehand add tests"+tail, trigger); got != "add tests" {
			t.Errorf("%q: got %q", tail, got)
		}
		if got, found := Find("Thanks"+tail, trigger); found {
			t.Errorf("%q: found %q", tail, got)
		}
	}
}

var noRequests = []string{
	"> /surehand fix it", "> old\n/surehand fix it", "```\n/surehand fix it\n```", "~~~\n\n/surehand x\n~~~", "a\n\n    /surehand x",
	"`/surehand x`", "`a\n/surehand x`", "<!-- /surehand x -->", "<!--\n\n/surehand x\n\n-->", "a <!--\n/surehand x\n-->",
	"<div>\n<!--\n\n/surehand x\n\n--></div>", "<blockquote>\n\n/surehand x\n\n</blockquote>", "<pre>\n\n/surehand x\n</pre>", "a <code>\n/surehand x</code>",
	"/surehandy", "/surehand-bot x", "/surehand.yml is wrong", "/surehand/x", "/surehandé", "try /surehand x", "- /surehand x", "# /surehand x", "\\/surehand x",
}

func TestNoRequests(t *testing.T) {
	for _, body := range append([]string{"", "    code\n    /surehand x", "```\n/surehand x", "/surehand " + strings.Repeat("x", 4<<16)}, noRequests...) {
		if got, found := Find(body, trigger); found {
			t.Errorf("%.80q: found %.80q", body, got)
		}
	}
	if got, _ := Find("/surehand a\n@Helper b", "@helper"); got != "b" {
		t.Errorf("with another trigger: got %q", got)
	}
}

var commentCommands = map[string]Command{
	"help": {Verb: Help}, "stop": {Verb: Stop}, "stop.": {Verb: Stop}, "Stop!": {Verb: Stop}, "stop, please": {Verb: Stop}, "please stop": {Verb: Stop},
	"status?": {Verb: Status}, "status 1a2b": {Verb: Status, Task: "1a2b"}, "resume": {Verb: Resume},
	"approve": {Verb: Resume, Answer: result.Approve}, "deny 1a2b-3": {Verb: Resume, Task: "1a2b", Effect: "3", Answer: result.Deny},
	"resolve --landed": {Verb: Resume, Answer: result.Landed}, "resolve \u2014retry": {Verb: Resume, Answer: result.Retry},
	"fix-ci": {Verb: FixCI}, "fix the CI.": {Verb: FixCI}, "fix-conflicts": {Verb: Merge}, "resolve the conflicts": {Verb: Merge},
	"fix merge conflicts": {Verb: Merge}, "Please resolve these merge conflicts!": {Verb: Merge},
}

var commentTasks = []string{
	"stop the leak in pool.go", "help me with x", "status page is broken", "approve of the naming", "stop\nthe leak", "resume feed",
	"fix conflict detection", "fix merge conflict handling", "resolve the conflict between the flags", "fix conflicts with mainframes",
	"fix CI caching", "fix-cipher", "resolve #12", "fix this", "status: add a column", "help, the build is broken", "stop\nlogging the keys",
}

func TestCommentCommands(t *testing.T) {
	check := func(text string, want Command) {
		t.Helper()
		if got, err := ParseComment(text); err != nil || got == nil || *got != want {
			t.Errorf("%q: got %+v, %v; want %+v", text, got, err, want)
		}
	}
	for text, want := range commentCommands {
		check(text, want)
		if want.More = "sent by phone"; want.Verb != Help && !strings.Contains(text, ", please") {
			check(text+"\r\n\r\nsent by phone", want)
		}
	}
	check("", Command{Verb: Help})
	check("stop\n-- \nOctocat", Command{Verb: Stop, More: "-- \nOctocat"})
	check("help\n\nSent by phone", Command{Verb: Help})
	check("stop it", Command{Verb: Stop})
	check("stop, wrong issue", Command{Verb: Stop, More: "wrong issue"})
	check("stop\nwrong issue", Command{Verb: Stop, More: "wrong issue"})
	check("status\nthanks", Command{Verb: Status, More: "thanks"})
	check("please approve 1a2b-1, thanks", Command{Verb: Resume, Task: "1a2b", Effect: "1", Answer: result.Approve, More: "thanks"})
	check("deny `1a2b-1`: too risky", Command{Verb: Resume, Task: "1a2b", Effect: "1", Answer: result.Deny, More: "too risky"})
	check("Fix-CI: only Lint\n- not `Test`", Command{Verb: FixCI, More: "only Lint\n- not `Test`"})
	check("resolve conflicts with main", Command{Verb: Merge, More: "with main"})
	check("fix the conflicts and keep Ours", Command{Verb: Merge, More: "and keep Ours"})
	for _, text := range commentTasks {
		if got, err := ParseComment(text); got != nil || err != nil {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
	if _, err := ParseComment("resolve"); err == nil || !strings.Contains(err.Error(), "type resolve --landed") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkFindInHostileText(b *testing.B) {
	for _, unit := range []string{">", "- ", "[", "[a]: b\n", "\\``", "a <!--\n", "a<?\n", "<code>", "<a b='", "\n", "On a\n", "> a\n"} {
		body := "/surehand x\n\n" + strings.Repeat(unit, 65500/len(unit))
		b.Run(unit, func(b *testing.B) {
			for b.Loop() {
				text, _ := Find(body, trigger)
				_, _ = ParseComment(text)
			}
		})
	}
}
