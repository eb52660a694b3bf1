package command

import (
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/result"
)

func TestCommands(t *testing.T) {
	for text, want := range map[string]Command{
		"resume 1a2b3c4d5e":                      {Verb: Resume, Task: "1a2b3c4d5e"},
		"Resume 1A2B.":                           {Verb: Resume, Task: "1a2b"},
		"\uFEFF /SUREHAND\u00a0resume\r\n1a2b\n": {Verb: Resume, Task: "1a2b"},
		"`surehand approve 1a2b-12`":             {Verb: Resume, Task: "1a2b", Effect: "12", Answer: result.Approve},
		"deny 1a2b\u20133":                       {Verb: Resume, Task: "1a2b", Effect: "3", Answer: result.Deny},
		"resolve 1a2b-0 --landed":                {Verb: Resume, Task: "1a2b", Effect: "0", Answer: result.Landed},
		"resolve 1a2b-7 \u2014Retry":             {Verb: Resume, Task: "1a2b", Effect: "7", Answer: result.Retry},
		"resolve --retry 1a2b":                   {Verb: Resume, Task: "1a2b", Answer: result.Retry},
		"stop 1a2b":                              {Verb: Stop, Task: "1a2b"},
		"Status 1a2b.":                           {Verb: Status, Task: "1a2b"},
		"resolve 1a2b-7 landed":                  {Verb: Resume, Task: "1a2b", Effect: "7", Answer: result.Landed},
	} {
		if got, err := Parse(text); err != nil || got == nil || *got != want {
			t.Errorf("%q: got %+v, %v; want %+v", text, got, err, want)
		}
	}
}

func TestTasks(t *testing.T) {
	for _, text := range []string{
		"resume the upload after a timeout", "Resume uploads", "resolve a deadlock in pool.go", "deny bad requests", "approve --all should ask first",
		"stop the leak", "resolve #1234", "resolve 1a2b3c4d5e6f7a8b9c0d", "",
	} {
		if got, err := Parse(text); got != nil || err != nil {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestNearMisses(t *testing.T) {
	for text, want := range map[string]string{
		"surehand resume":                 "names no id",
		"stop":                            "names no id",
		"resume 1a2":                      "at least 4",
		"resume 1a2b3c4d5e slowly":        "more words",
		"resolve 1a2b-3":                  "either --landed or --retry",
		"resolve 1a2b-3 --landed --retry": "either --landed or --retry",
		"resolve 1a2b-3 --landd":          "either --landed or --retry",
		"approve 1a2b-3 --landed":         "no options",
	} {
		if got, err := Parse(text); got != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %+v, %v; want an error with %q", text, got, err, want)
		}
	}
}
