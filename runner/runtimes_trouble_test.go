//go:build ci

package runner_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/runner/result"
)

var tooLong = modeltest.Turn{Status: 400,
	Body: `{"error":{"type":"invalid_request_error","code":"context_length_exceeded","message":"prompt is too long: 250000 tokens > 200000 maximum"}}`}

func TestRuntimeGetsThroughTrouble(t *testing.T) {
	forEachRuntime(t, func(t *testing.T, d dialect) {
		w := newWorld(t, nil)
		both := modeltest.Turn{Calls: slices.Concat(d.bash("seq 100000; exit 3").Calls, d.bash("echo once >> log").Calls)}
		turns := []modeltest.Turn{both, {Text: "I will now", CutOff: true}, d.bash("echo one"), d.bash("echo two"), tooLong}
		if d.runtime != "codex" { // which does not compact after an overflow
			turns = append(turns, modeltest.Say("<summary>The answer must be 42.</summary>"))
		}
		d.host(w, append(turns, d.bash("echo 41 > answer"), modeltest.Say("All tests pass."))...)
		ran := w.run(1, "--accept", "grep -q 42 answer").expect(result.Fail, result.Clean, "answer", "log")

		requests := w.model.Requests()
		if afterBoth := fmt.Sprint(requests[1].Messages); !strings.Contains(afterBoth, "100000\n[exit code 3]") {
			t.Errorf("the end of a long result is missing from:\n%s", afterBoth[max(0, len(afterBoth)-500):])
		}
		equal(t, "the log", w.read("log"), "once\n")
		equal(t, "whether it began a new session", strings.Contains(fmt.Sprint(ran.Notes), "filled the model's context"), d.runtime == "codex")
		lacks(t, fmt.Sprint(ran.Notes), "could not take up")

		d.host(w, d.bash("echo 42 > answer"))
		w.start("resume", "--answer", "Count again.", "--json").wait(0).expect(result.Pass, result.Clean, "answer", "log")
		contains(t, strings.Join(w.heard("user"), "\n"), "Count again.")
		contains(t, strings.Join(w.heard("assistant"), "\n"), "All tests pass.") // from its own session
	})
}

func TestRuntimeThatGetsNowhereIsStopped(t *testing.T) {
	t.Parallel()
	for want, turn := range map[string]modeltest.Turn{"even in a new session": tooLong, "empty or cut off": {Text: "I will", CutOff: true}} {
		t.Run(want, func(t *testing.T) {
			w := newWorld(t, nil)
			codex.host(w, slices.Repeat([]modeltest.Turn{turn}, 10)...)
			contains(t, w.run(1).Reason, want)
		})
	}
}

func TestRuntimePausesBetweenParallelCalls(t *testing.T) {
	w, d := newWorld(t, nil), claudeCode
	first := d.bash("touch began; until test -e go; do sleep 0.05; done; echo first >> log")
	d.host(w, modeltest.Turn{Calls: slices.Concat(first.Calls, d.bash("echo second >> log").Calls)})
	run := w.start("run", task, "--json")
	w.await("began")
	run.interrupt("Pausing")
	w.write(tree{"go": ""})
	equal(t, "the ending", run.wait(1).Ended, result.Paused)
	equal(t, "the log at the pause", w.read("log"), "first\n")

	w.start("resume", "--json").wait(0)
	equal(t, "the log", w.read("log"), "first\nsecond\n")
	contains(t, w.lastRequest(), "> echo second >> log\n\nIts result:")
}
