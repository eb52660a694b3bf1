package result

import (
	"strings"
	"testing"
)

func TestACriterionsCommandIsShownAsItRan(t *testing.T) {
	r := passing()
	r.Plan = &Plan{Goal: "Sort.", Criteria: []Criterion{{Text: "One | two.", Command: "ls | grep 'a\\|b'", Met: new(true)}}}
	got := rendered(r.Markdown(65536))
	for _, want := range []string{"<td>yes</td>", "<td>One | two.</td>", `<td><code>ls | grep 'a\|b'</code></td>`, "proposed by the model"} {
		if !strings.Contains(got, want) {
			t.Errorf("%s is missing from:\n%s", want, got)
		}
	}
}

func TestACitationLinksToItsLines(t *testing.T) {
	r := &Result{Asked: true, Ended: Clean, Commit: "abc", Delivery: &Delivery{SourceURL: "https://example.com/o/r/blob/abc"},
		Claims: []Claim{{"It is there.", []string{"a b/#c.md:2-3"}}, {"It has no citation.", nil}, {"It runs backwards.", []string{"a:3-2"}}}}
	r.ResolveClaims(func(string) int { return 3 })
	got := rendered(r.Markdown(65536))
	if !strings.Contains(got, `href="https://example.com/o/r/blob/abc/a%20b/%23c.md?plain=1#L2-L3"`) || len(r.Claims) != 1 || len(r.OpenQuestions) != 2 {
		t.Errorf("%+v gives:\n%s", r, got)
	}
}
