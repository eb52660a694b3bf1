package runner

import (
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/result"
)

func TestAPrivateResultQuotesNothingOfTheConversation(t *testing.T) {
	const private = "a private reply"
	whole := &result.Result{Ended: result.Limit, Said: private, Controls: []result.ControlEvent{{Detail: private}},
		Plan: &result.Plan{Criteria: []result.Criterion{{Met: new(false), Output: private}, {Output: "Setup failed."}}}}
	if shown := string(Job{Private: true}.publishable(whole).JSON()); strings.Contains(shown, private) || !strings.Contains(shown, "Setup failed.") {
		t.Errorf("published is %s", shown)
	}
	if kept := string(Job{}.publishable(whole).JSON()); strings.Count(kept, private) != 3 {
		t.Errorf("the leg's own result is now %s", kept)
	}
}
