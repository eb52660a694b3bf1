package runner_test

import (
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

func endings(check *result.Check) string {
	var all []string
	for _, part := range check.Parts {
		all = append(all, part.Name+" "+part.Ending())
	}
	return strings.Join(all, "; ")
}

func TestNamedCommandsAllRunInOneCopy(t *testing.T) {
	w := newWorld(t, tree{"answer.txt": "41\n", config.Path: `accept:
  lint: touch built; echo untidy; exit 3
  test: test -e built && grep -x 42 answer.txt || { echo wrong answer; seq 900; echo so it is; exit 1; }
`})
	w.play(fix)
	run := w.run(1).expect(result.Fail, result.Clean, "answer.txt")
	equal(t, "the baseline", endings(run.Baseline), "lint failed with exit code 3; test failed with exit code 1")
	equal(t, "the check", endings(run.Check), "lint failed with exit code 3; test passed")
	equal(t, "the exit code", run.Check.ExitCode, 3)
	contains(t, w.heard("user")[0], "--- lint ---\nuntidy", "so it is", "test failed with exit code 1.")
	contains(t, run.stderr.String(), "Check: lint, test", "lint failed with exit code 3", "test passed")
}

func TestANamedCommandThatHangsLeavesTheRestNotRun(t *testing.T) {
	w := newWorld(t, tree{config.Path: "accept: {slow: sleep 600, quick: 'true'}\nbudget: {check_minutes: 0.01}\n"})
	w.play()
	run := w.run(1).expect(result.Fail, result.Clean)
	equal(t, "the first timed out", run.Check.Parts[0].TimedOut, true)
	equal(t, "the second did not run", run.Check.Parts[1].NotRun, true)
}

func TestAProgramThatAnyNamedCommandLacksStopsTheTask(t *testing.T) {
	w := newWorld(t, tree{config.Path: "accept: {test: 'false', lint: no-such-linter run}\n"})
	w.play(fix)
	run := w.run(1).expect(result.NotChecked, result.Other)
	contains(t, run.Reason, "The check `no-such-linter run` needs a program")
}
