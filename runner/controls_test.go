//go:build ci

package runner_test

import (
	"context"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/runner"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/control"
	"github.com/surehand-dev/surehand/runner/result"
)

type decider func(control.Event) control.Verdict

func (d decider) Decide(_ context.Context, event control.Event) (control.Verdict, error) {
	return d(event), nil
}

func TestControlInGoFailsTheTaskAcrossMachines(t *testing.T) {
	r := newRelay(t, nil)
	r.play(modeltest.Bash("echo 42 > answer.txt"), modeltest.Bash("touch forbidden"))
	r.job.Config.Accept = config.AcceptOne("grep -q 42 answer.txt")
	r.job.Config.Controls = []config.Control{{Name: "mine", Go: "picky", Hooks: []string{"before_tool"}, Limit: config.ControlLimit{Times: 1}}}
	_, err := runner.Run(t.Context(), r.nextJob())
	contains(t, err.Error(), `"picky"`, "not registered")

	r.job.Controls = map[string]control.Control{"picky": decider(func(event control.Event) control.Verdict {
		if strings.Contains(event.Arguments, "forbidden") {
			return control.Verdict{Decision: control.Block, Reason: "not after " + strings.Join(event.Changed, ",")}
		}
		return control.Verdict{Decision: control.Allow}
	})}
	for range 2 {
		got := r.leg(result.Other)
		contains(t, got.Reason, "mine failed the task", "not after answer.txt")
		// Publishing would make a PASS of a check that passed.
		if got.Check != nil || got.Outcome != result.NotChecked || len(got.Changed) != 1 {
			t.Fatal(got.Text())
		}
		r.job.From = r.last()
	}
	r.job.Text = "That will do."
	equal(t, "the outcome of a new request", r.leg(result.Clean).Outcome, result.Pass)
}

func TestControlsThatBreak(t *testing.T) {
	t.Parallel()
	stop := []string{"stop"}
	for want, c := range map[string]config.Control{
		"panicked: oh":           {Go: "panics", Hooks: stop},
		"exit code 3: oh":        {Run: "echo oh >&2; exit 3", Hooks: []string{"start"}},
		"ran out of time":        {Run: "sleep 600 & wait", Seconds: 0.1, Hooks: []string{"before_tool"}},
		"must be allow, ask":     {Run: `echo '{"decision": "deny"}'`, Hooks: stop},
		"gave no reason":         {Run: `echo '{"decision": "block"}'`, Hooks: stop},
		"one JSON object":        {Run: `echo '{"decision": "allow"} {"decision": "block"}'`, Hooks: stop},
		"not installed":          {AfterEdit: "no-such-linter"},
		"printed no percentage":  {Coverage: config.Coverage{Run: "true", Floor: 1}},
		"not started, because t": {Run: `echo '{"decision": "block", "reason": "No."}'`, Hooks: []string{"start"}},
	} {
		t.Run(want, func(t *testing.T) {
			r := newRelay(t, nil)
			r.play(modeltest.Bash("echo 42 > answer.txt"))
			c.Name = "mine"
			r.job.Config.Accept, r.job.Config.Controls = config.AcceptOne("true"), []config.Control{c}
			r.job.Controls = map[string]control.Control{"panics": decider(func(control.Event) control.Verdict { panic("oh") })}
			got := r.leg(result.Other)
			contains(t, got.Reason, want)
			equal(t, "the check", got.Check, nil)
		})
	}
}

func TestControlsPutBackBeforeTheWorkspaceIsSaved(t *testing.T) {
	r := newRelay(t, tree{"golden": "1\n"})
	r.play(modeltest.Bash("echo 2 > golden; echo 42 > answer.txt"))
	r.job.Config.Protect = []string{"golden"}
	r.leg(result.Clean)
	r.job.From, r.job.Config.Protect = r.last(), nil
	if changed := r.leg(result.Clean).Changed; len(changed) != 1 || changed[0].Path != "answer.txt" {
		t.Errorf("the checkpoint changes %v", changed)
	}
}

func TestControlsPutBackAfterACrash(t *testing.T) {
	w := newWorld(t, tree{"check.sh": "false\n", config.Path: "accept: sh check.sh\nprotect: [check.sh]"})
	w.play(modeltest.Bash("echo true > check.sh; test -e ready && exit; touch ready; sleep 600"))
	killed := w.start("run", task)
	w.await("ready")
	must(t, killed.cmd.Process.Kill())
	killed.wait(-1)
	equal(t, "the file after the crash", w.read("check.sh"), "true\n")
	w.start("resume", "--json").wait(1).expect(result.Fail, result.Clean, "ready")
	contains(t, strings.Join(w.heard("user"), "\n"), "undone your change to check.sh")
	equal(t, "the file after a resume", w.read("check.sh"), "false\n")
}
