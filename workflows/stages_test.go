//go:build ci

package workflows

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

func cite(text string, citations ...string) result.Claim {
	return result.Claim{Text: text, Citations: citations}
}

func TestAQuestionPushesNothingAndShowsNoForgedClaim(t *testing.T) {
	w := newWorld(t, `mkdir d; printf 'a\nb' > d/two; : > empty`)
	order := w.admitWith(Request{Task: "ask What is in d?", Settings: config.Config{Accept: config.AcceptOne(accept)}})
	equal(t, fmt.Sprint(order.Ask, " ", order.Text), "true What is in d?")
	work := w.work("echo new > new.txt")
	work.Result.Commit, work.Result.Preset = strings.Repeat("a", 40), "strict"
	work.Result.Delivery = &result.Delivery{SourceURL: "https://example.com/forged"}
	work.Result.Claims = []result.Claim{cite("Real.", "d/two:1-2", "README.md:1"), cite("Long.", "d/two:3"), cite("New.", "new.txt:1"),
		cite("Folder.", "d:1"), cite("Through.", "d/two/x:1"), cite("Out.", "../x:1"), cite("Empty.", "empty:1"), cite("None."), cite("Half.", "d/two:1", "no:1")}
	report := w.publish(work)
	w.nothingPushed()
	equal(t, fmt.Sprint(report.Asked, report.Outcome, report.Preset, report.Claims, len(report.OpenQuestions)), fmt.Sprint(true, result.NotChecked, "", work.Result.Claims[:1], 8))
	contains(t, report.Markdown(1<<20), "/blob/"+order.Base+"/d/two?plain=1#L1-L2", "thrown away")
	equal(t, report.Commit, order.Base)
}

func TestATasksClaimsAreResolvedWithinLimits(t *testing.T) {
	w := newWorld(t, "")
	work := w.work("echo new > new.txt")
	work.Result.Asked = true
	work.Result.Claims = append([]result.Claim{cite("Forged.", "README.md:2")}, slices.Repeat([]result.Claim{cite("Real.", "README.md:1")}, 50_000)...)
	report := w.publish(work)
	contains(t, w.delivered(report, work.Result.Check.Tree).Body, "## PASS", "README.md has 1 line", "were not checked")
	equal(t, fmt.Sprint(report.Asked, len(report.Claims)), fmt.Sprint(false, 200-1))

	stranger := w.publishJob()
	stranger.ID++
	if report, err := Publish(t.Context(), stranger, w.order.Task, work); err == nil || report.Asked || len(report.Claims) > 0 {
		t.Errorf("with no record: %v, asked %v, %d claims", err, report.Asked, len(report.Claims))
	}
}

func TestCriteriaCountOnlyOnTheDeliveredTree(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		change      func(*result.Claimed)
		kept, draft bool
		outcome     result.Outcome
	}{
		"unmet":        {func(r *result.Claimed) { r.Plan.Criteria[0].Met = new(false) }, true, false, result.Pass},
		"no check":     {func(r *result.Claimed) { r.Check = nil }, true, true, result.NotChecked},
		"another tree": {func(r *result.Claimed) { r.Plan.Tree = strings.Repeat("a", 40) }, false, false, result.Pass},
		"minor":        {func(r *result.Claimed) { r.Review = &result.Review{Open: []result.Finding{{Text: "Hm."}}} }, true, false, result.Pass},
		"no review":    {func(r *result.Claimed) { r.Review = &result.Review{Skipped: "no usable reply."} }, true, true, result.Pass},
		"blocking":     {func(r *result.Claimed) { r.Review = &result.Review{Open: []result.Finding{{Blocking: true}}} }, true, true, result.Pass},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "")
			work := w.work("echo new > new.txt")
			tree := work.Result.Check.Tree
			work.Result.Plan = &result.Plan{Tree: tree, Criteria: []result.Criterion{{Text: "It holds.", Command: "true", Met: new(true)}}}
			c.change(work.Result)
			report := w.publish(work)
			pull := w.delivered(report, tree)
			equal(t, fmt.Sprint(strings.Contains(pull.Body, "ran them on commit"), pull.Draft, report.Outcome), fmt.Sprint(c.kept, c.draft, c.outcome))
		})
	}
}

func TestNothingIsPushedAfterADenial(t *testing.T) {
	w := newWorld(t, "")
	id := w.admit().Task
	waiting := Work{Attempt: 1, Pin: "pin", Result: &result.Claimed{Ended: result.Paused,
		NeedsYou: []result.Need{{ID: id + "-1", Kind: "approval", Action: "Follow the plan: Fix it."}}}}
	w.stored[Place{RunID: w.runID, Attempt: 1}] = waiting
	w.publish(waiting)
	w.server.FinishRun(w.runID, "failure")
	w.runID = w.server.StartRun().ID
	equal(t, w.admitWith(Request{Task: "deny " + id, Settings: config.Config{Preset: "cheap"}}).Config.Preset, "")
	equal(t, w.record().Revivable(), false)

	work := w.work("echo new > new.txt")
	work.Result.Plan = &result.Plan{Tree: work.Result.Check.Tree, Criteria: []result.Criterion{{Met: new(true)}}}
	report := w.publish(work)
	w.nothingPushed()
	equal(t, report.Plan.Criteria[0].Met, nil)
	equal(t, report.Outcome, result.NotChecked)
}
