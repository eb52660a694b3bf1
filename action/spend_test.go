//go:build ci

package action_test

import (
	"fmt"
	"testing"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

func TestWhatALostRunnerSpentAfterItsLastCheckpointCounts(t *testing.T) {
	r := newRelay(t, bothSteps, firstStep, secondStep)
	text := fmt.Sprintf("models: [{model: compat/scripted, base_url: %q, price: {input: 100, output: 1}}]\nimage: host\n%s\n", r.model.URL, bothSteps)
	if _, err := r.Commit("main", files{config.Path: text}); err != nil {
		t.Fatal(err)
	}
	billed := func() (usd float64) {
		for _, request := range r.model.Requests() {
			usd += float64(request.Bytes/4) * 100 / 1e6
		}
		return usd
	}
	first := r.dieBefore(secondStep)
	if used := first.result.Used; first.result.Ended != result.Killed || used.USD() < billed() || used.EstimatedFailures != 1 {
		t.Errorf("the bill is $%g, and the report says %s", billed(), used.Cost())
	}
	second := r.say("resume ID")
	r.wantFinished(second)
	if used := second.result.Used; used.USD() < billed() || used.USD() > billed()+0.5 {
		t.Errorf("the bill is $%g, and the report says %s", billed(), used.Cost())
	}
}
