//go:build ci

package runner_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

// tapWorld has a suite of two tests, with ids. Each passes if its file holds the same as one under tests.
func tapWorld(t *testing.T, one, two string) *world {
	return newWorld(t, tree{"one.sh": one, "two.sh": two, "tests/one.sh": "1\n", "tests/two.sh": "2\n", config.Path: "accept: sh tests/run.sh\n",
		"tests/run.sh": `echo "TAP version 13"; echo 1..2; n=0
for name in one two; do
  n=$((n+1))
  if cmp -s $name.sh tests/$name.sh; then echo "ok $n - $name"; else echo "not ok $n - $name"; failed=1; fi
done
exit ${failed:-0}
`})
}

func (w *world) timesTold(words string) int {
	return strings.Count(strings.Join(w.heard("user"), "\n"), words)
}

const checkFailed = "The check failed on your work."

func TestAFailedCheckSendsTheAgentBackWithWhatIsNew(t *testing.T) {
	w := tapWorld(t, "0\n", "2\n")
	w.play(bash("echo 1 > one.sh; echo 0 > two.sh"), finish("done", "", "All green."), bash("echo 2 > two.sh"))
	e := w.run(0).expect(result.Pass, result.Clean, "one.sh")
	_, newly, _ := strings.Cut(w.heard("user")[1], "newly failing:")
	contains(t, newly, "two")
	lacks(t, newly, "one")
	equal(t, "the words", e.Said, "Done.")
}

func TestRepairsAreCountedAcrossAKill(t *testing.T) {
	w := tapWorld(t, "1\n", "2\n")
	steps := modeltest.Steps(bash("echo 0 > two.sh"), finish("done", "", "All green."))
	sentBack, killed := make(chan struct{}), make(chan struct{})
	once := sync.OnceFunc(func() { close(sentBack); <-killed })
	w.script(func(request modeltest.Request) modeltest.Turn {
		if strings.Contains(request.Messages[len(request.Messages)-1].Text, checkFailed) {
			once()
		}
		return steps(request)
	})
	first := w.start("run", task)
	<-sentBack
	must(t, first.cmd.Process.Kill())
	first.wait(-1)
	close(killed)

	e := w.resume(1).expect(result.Fail, result.Clean, "two.sh")
	equal(t, "repairs", w.timesTold(checkFailed), 2)
	if checks := strings.Count(e.stderr.String(), "Check: "); checks > 1 {
		t.Errorf("the unchanged tree was checked %d times:\n%s", checks, &e.stderr)
	}
}

func TestWhenAFailedCheckSendsTheAgentBack(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		command, settings string
		repairs           int
	}{
		"old failures alone, and one is mended": {"echo 1 > one.sh", "", 0},
		"old failures alone, and none is":       {"echo 5 > one.sh", "", 2},
		"no step is left":                       {"echo 5 > one.sh", "budget: {steps: 3}", 0},
		"repairs are off":                       {"echo 5 > one.sh", "presets: {default: {repairs: 0}}", 0},
		"a control has given up":                {"echo 5 > one.sh", "controls: [{name: green, require: accept, limit: {times: 2, then: give_up}}]", 0},
	} {
		t.Run(name, func(t *testing.T) {
			w := tapWorld(t, "0\n", "0\n")
			w.write(tree{config.Path: w.read(config.Path) + c.settings})
			w.play(bash(c.command))
			w.run(1).expect(result.Fail, result.Clean, "one.sh")
			equal(t, "repairs", w.timesTold(checkFailed), c.repairs)
		})
	}
}

func TestTheAgentMayStandByAChangedTest(t *testing.T) {
	w := tapWorld(t, "1\n", "2\n")
	w.play(bash("echo 3 | tee two.sh tests/two.sh"), finish("done", "", "Two is three now."), bash("echo more >> README.md"), finish("done", "", "That is meant."))
	e := w.run(0).expect(result.NotChecked, result.Clean, "README.md", "tests/two.sh", "two.sh")
	equal(t, "the proof", e.Proof, result.TestsChanged)
	equal(t, "the times asked", w.timesTold("The old versions of these tests fail"), 1)
}

func TestUnprovenCodeGetsOneReminder(t *testing.T) {
	t.Parallel()
	const todo = "echo '# TODO\ntrue' > three.sh"
	said := modeltest.Say("I only left a TODO. Do not merge.")
	for name, c := range map[string]struct {
		turns           []modeltest.Turn
		reminders, code int
	}{
		"it then says partial": {[]modeltest.Turn{bash(todo), said, finish("partial", "", said.Text)}, 1, 1},
		"prose is not read":    {[]modeltest.Turn{bash(todo), said}, 1, 0},
		"documentation":        {[]modeltest.Turn{bash("echo more >> README.md"), said}, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			w := tapWorld(t, "1\n", "2\n")
			w.script(modeltest.Steps(c.turns...))
			w.run(c.code)
			equal(t, "reminders", w.timesTold("One reminder"), c.reminders)
		})
	}
}

func TestARepairIsReplayed(t *testing.T) {
	w := tapWorld(t, "0\n", "2\n")
	w.play(bash("echo 5 > one.sh"), finish("done", "", "All green."), bash("echo 1 > one.sh"), finish("done", "", "Now it is."))
	w.run(0, "--record", "../tape")
	w.git("checkout", "-q", ".")
	equal(t, "the words", w.run(0, "--replay", "../tape").expect(result.Pass, result.Clean, "one.sh").Said, "Now it is.")
}
