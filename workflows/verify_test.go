package workflows

import (
	"testing"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

func TestAVerificationWithNoCheckGetsTheDetectedOne(t *testing.T) {
	w := newWorld(t, "printf 'module example.com/answer\\n\\ngo 1.26\\n' > go.mod; echo package answer > answer_test.go")
	order := w.admitWith(Request{Task: "verify"})
	equal(t, order.Config.Accept.String(), "go test ./...")
	contains(t, w.publish(w.work("")).Text(), "this one was detected")
}

func TestAVerificationCountsOnlyForItsOwnTreeAndCommand(t *testing.T) {
	for name, c := range map[string]struct {
		script, command string
		want            result.Outcome
	}{
		"the commit":      {"", accept, result.Pass},
		"another tree":    {"echo more > README.md", accept, result.NotChecked},
		"another command": {"", "exit 0", result.NotChecked},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "")
			order := w.admitWith(Request{Task: "verify", Settings: config.Config{Accept: config.AcceptOne(accept)}})
			work := w.work(c.script)
			work.Result.Check.Command, work.Result.Verify = c.command, &result.Verification{Commit: work.Result.Check.Tree}
			report := w.publish(work)
			equal(t, report.Outcome, c.want)
			equal(t, report.OK(), c.want == result.Pass)
			equal(t, report.Verify.Commit, order.Base)
			equal(t, len(report.Changed), 0)
			equal(t, report.Said, "")
			w.nothingPushed()
		})
	}
}
