package result_test

import (
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/result"
)

func TestDecodeRefusesNonsenseInTheStages(t *testing.T) {
	for field, want := range map[string]string{
		`"preset": "lax"`: "preset", `"commit": "main"`: "commit", `"attempts": {"made": 4, "allowed": 3}`: "attempt", `"review": {"rounds": -1}`: "negative",
		`"intake": {"verdict": "maybe", "difficulty": "mid"}`: "verdict", `"intake": {"verdict": "go"}`: "difficulty",
		`"plan": {"risk": "none"}`: "risk", `"plan": {"risk": "low", "tree": "x"}`: "tree",
		`"review": {"open": [{}` + strings.Repeat(",{}", 1000) + `]}`: "1000 items",
	} {
		_, err := result.Decode([]byte(`{"schema": "result/v1", "outcome": "pass", "ended": "clean", ` + field + `}`))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %q", field, err, want)
		}
	}
}

func TestJSONRedactsTheStages(t *testing.T) {
	const s = "ghp_" + "Zx81Kq0Lm3Vb7Nc5Rt2Yw9Hd4Fg6Js1Pa8Ue"
	list, findings := []string{s}, []result.Finding{{Text: s, Where: s}}
	r := result.Result{Outcome: result.Pass, Ended: result.Clean, Reason: s, Claims: []result.Claim{{Text: s, Citations: list}}, OpenQuestions: list,
		Intake: &result.Intake{Verdict: "go", Difficulty: "mid", Reason: s, Questions: list, Suggestion: s},
		Plan:   &result.Plan{Goal: s, Risk: "low", NonGoals: list, Constraints: list, Lessons: list, Criteria: []result.Criterion{{Text: s, Command: s, Output: s}}},
		Review: &result.Review{Skipped: s, Open: findings, Decisions: []result.ReviewDecision{{Findings: findings, Said: s}}}}
	if _, err := result.Decode(r.JSON()); err != nil || strings.Contains(string(r.JSON()), s) {
		t.Errorf("%v: %s", err, r.JSON())
	}
	if list[0] != s || findings[0].Text != s || r.Plan.Goal != s {
		t.Error("the result itself was changed")
	}
}
