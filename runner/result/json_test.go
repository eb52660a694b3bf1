package result

import (
	"bytes"
	"math"
	"strings"
	"testing"
)

func TestJSONRoundTrips(t *testing.T) {
	for name, change := range scenes {
		r := passing()
		change(r)
		r.Said = "###[add-mask]x\nEOF"
		data := r.JSON()
		got, err := Decode(data)
		if err != nil || !bytes.Equal(got.JSON(), data) || got.Said != r.Said || bytes.Contains(data, []byte("##[")) || bytes.Contains(data, []byte("\n")) {
			t.Errorf("%s: %v: %s", name, err, data)
		}
	}
}

func TestJSONHasListsAndNoBadNumbers(t *testing.T) {
	got := string((&Result{Used: Used{Seconds: math.NaN(), CostUSD: new(math.Inf(1))}}).JSON())
	for _, want := range []string{`"schema":"result/v1"`, `"changed":[]`, `"needs_you":[]`, `"claims":[]`, `"open_questions":[]`, `"cost_usd":null`} {
		if !strings.Contains(got, want) {
			t.Errorf("no %s in %s", want, got)
		}
	}
}

func TestDecodeRefuses(t *testing.T) {
	with := func(fields string) string {
		return `{"schema":"result/v1","outcome":"pass","ended":"clean",` + fields + "}"
	}
	for input, want := range map[string]string{
		"":                                    "damaged",
		"null":                                "schema",
		`{"schema":"result/v2","changed":{}}`: "one version of Surehand",
		with(`"outcome":"great"`):             "unknown outcome",
		with(`"ended":""`):                    "unknown ending",
		with(`"needs_you":[{"kind":"x"}]`):    "unknown kind",
		with(`"changed":[{"flags":["x"]}]`):   "unknown flag",
		with(`"changed":[{"added":-1}]`):      "negative",
		with(`"used":{"cost_usd":-1}`):        "negative",
		with(`"last_effect":-1`):              "last_effect",
		with(`"remote_effects":[{"id":"t-1","resolved":-1}]`):                                "negative",
		with(`"baton":{"next":"a\n\u202e"}`):                                                 "the baton's next, line 2, fails the check bidi",
		with(`"needs_you":[{"kind":"approval","digest":"x"}]`):                               "digest",
		with(`"remote_effects":[{"id":"t-1"}]`):                                              "digest",
		with(`"remote_effects":[{"id":"t 1"}]`):                                              "plain word",
		with(`"remote_effects":[{"id":"t-1","action":"` + strings.Repeat("x", 2001) + `"}]`): "longer than",
		with(`"remote_effects":[` + strings.Repeat("{},", maxEffects) + "{}]"):               "remote effects",
		with(`"task":"a"`) + "{}":                                                            "damaged",
		with(`"changed":[` + strings.Repeat("{},", maxJSONTokens/2) + "{}]"):                 "past the limits",
		strings.Repeat(" ", MaxJSONBytes+1):                                                  "past the limits",
	} {
		if _, err := Decode([]byte(input)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %q", input, err, want)
		}
	}
}
