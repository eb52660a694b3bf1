package runner_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/runner/result"
)

var finish = modeltest.Finish

func TestFinishEndsTheWorkWithNoFurtherRequest(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		command string
		status  result.FinishStatus
		code    int
	}{
		"done":                          {"echo 42 > answer.txt", result.Done, 0},
		"partial, and the check passes": {"echo 42 > answer.txt", result.Partial, 1},
		"partial, and the check fails":  {"echo 4 > answer.txt", result.Partial, 1},
		"blocked":                       {"true", result.Blocked, 1},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			w.play(bash(c.command), finish(string(c.status), "Write the\nanswer", "It is *this* far."))
			e := w.run(c.code, "--accept", "grep 42 answer.txt")
			equal(t, "the finish", *e.Finish, result.Finish{Status: c.status, Title: "Write the answer"})
			equal(t, "the words", e.Said, "It is *this* far.")
			equal(t, "requests", len(w.model.Requests()), 2)
			equal(t, "it passes", e.Outcome == result.Pass, c.code == 0)
		})
	}
}

func TestNoChangeIsASuccessOnlyIfNoneIsNeeded(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		turn           modeltest.Turn
		code, requests int
	}{
		"none is needed":  {finish("no_change", "", "It is 42 already."), 0, 1},
		"it could not":    {modeltest.Say("I could not do it."), 1, 2},
		"it says so only": {finish("done", "", "I made it 42."), 1, 2},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			w.script(modeltest.Steps(c.turn))
			w.run(c.code, "--accept", "true").expect(result.NotChecked, result.Clean)
			equal(t, "requests", len(w.model.Requests()), c.requests)
		})
	}
}

func TestAFinishThatCannotStandIsRefused(t *testing.T) {
	w := newWorld(t, nil)
	together := func(a, b modeltest.Turn) modeltest.Turn {
		return modeltest.Turn{Calls: slices.Concat(a.Calls, b.Calls)}
	}
	early := finish("done", "", "Too early.")
	w.play(finish("great", "", "x"), finish("done", "", " "), together(early, bash("true")), together(bash("false"), early),
		together(bash("touch made"), finish(" Done", "", "Made it.")))
	equal(t, "the words", w.run(0).expect(result.NotChecked, result.Clean, "made").Said, "Made it.")
	contains(t, strings.Join(w.heard("tool"), "\n"), "status must be one of", "summary is empty", "must be the last call", "a call before it")
}

func TestFinishSurvivesAKillAndAResumeThenGoesOn(t *testing.T) {
	w := newWorld(t, nil)
	w.play(bash("echo 4 > answer.txt"), finish("partial", "", "Half of it."), bash("echo 42 > answer.txt"), finish("done", "", "All of it."))
	mark := filepath.Join(w.root, "checking")
	killed := w.start("run", task, "--accept", "if [ -e answer.txt ] && mkdir "+mark+"; then sleep 100; fi; grep 42 answer.txt")
	w.await("../checking")
	must(t, killed.cmd.Process.Kill())
	killed.wait(-1)

	e := w.resume(1)
	equal(t, "the status", e.Finish.Status, result.Partial)
	equal(t, "the words", e.Said, "Half of it.")
	equal(t, "requests", len(w.model.Requests()), 2)

	equal(t, "the status", w.resume(0).expect(result.Pass, result.Clean, "answer.txt").Finish.Status, result.Done)
}

func TestTheAgentAsksAPerson(t *testing.T) {
	w := newWorld(t, nil)
	w.play(finish("question", "", "Which file?\nOr a new one?"), finish("question", "", "Really?"), bash("echo 42 > answer.txt"))
	equal(t, "the question", w.run(1).need(result.NeedsAnswer).Action, "Which file? Or a new one?")
	w.resume(1, "--answer", "In answer.txt.").need(result.NeedsAnswer)
	w.resume(0).expect(result.NotChecked, result.Clean, "answer.txt")
	contains(t, strings.Join(w.heard("user"), "\n"), "In answer.txt.", "go on with no answer")
}
