package config

import (
	"strings"
	"testing"
)

func TestBadControlsAreRefusedWithTheirPlace(t *testing.T) {
	for text, want := range map[string]string{
		"{name: a}":                                           "does nothing",
		"{require: x}":                                        "no name",
		"{name: a b, require: x}":                             "not a name",
		"{name: protect, require: x}":                         "choose another",
		"{name: a, require: x, run: y}":                       "two controls",
		"{name: a, run: x}":                                   "never run",
		"{name: a, run: x, hooks: [stopp]}":                   `did you mean "stop"`,
		"{name: a, require: x, verdict: ask}":                 "take a verdict",
		"{name: a, block_read: ../x}":                         "leaves the repository",
		"{name: a, block_read: x, seconds: 1}":                "no command",
		"{name: a, context: x, limit: {times: 1}}":            "never objects",
		"{name: a, require: x, limit: {then: ask}}":           "limit.times",
		"{name: a, require: x, limit: {times: 1, then: no}}":  "unknown exit",
		"{name: a, coverage: {run: x, floor: 101}}":           "up to 100",
		"{name: a, coverage: {floor: 1}}":                     "no command",
		"{name: a, require: x, when: {flags: f}, sets: [f]}":  "no other control sets",
		"[{name: a, require: x}, {name: A, after_edit: any}]": "rename one",
	} {
		_, err := Parse("c.yml", []byte("accept: x\ncontrols: "+text))
		if err == nil || !strings.HasPrefix(err.Error(), "c.yml:2:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestNoLayerLiftsAControl(t *testing.T) {
	lower := Config{Controls: []Control{{Name: "a", BlockRead: []string{".env"}}}}
	upper := Config{Controls: []Control{{Name: "a", BlockRead: []string{"other"}}}}
	both := upper.Over(lower).Over(lower).WithDefaults()
	if len(both.Controls) != 2 || both.Controls[0].BlockRead[0] != ".env" || both.Check() != nil {
		t.Errorf("got %+v, %v", both.Controls, both.Check())
	}
}
