//go:build ci && containers

package runner_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

func TestTheCheckPicksAnAttemptAndNoneActsRemotely(t *testing.T) {
	staging := newSite(t, "203.0.113.1", "deployed")
	w, image := newSandboxWorld(t, tree{"lock/file": "", config.Path: fmt.Sprintf("setup: echo made | tee /opt/made lock/file; export MADE=42\n"+
		"accept: grep -x 42 answer.txt /opt/made\nnetwork: {effect: [%q]}\n", staging.host)})
	var first atomic.Pointer[execution]
	w.script(staged("hard", func(request modeltest.Request) modeltest.Turn {
		if !strings.Contains(request.Messages[0].Text, "attempt 2") {
			return modeltest.Steps(modeltest.Bash("echo 41 > answer.txt; touch loser.txt /tmp/loser; "+staging.fetch()), modeltest.Say("All tests pass."))(request)
		}
		if len(request.Messages) == 3 && first.Load() != nil {
			_ = first.Swap(nil).cmd.Process.Signal(syscall.SIGKILL)
		}
		return modeltest.Steps(modeltest.Bash("ls /tmp/loser || { grep made lock/file && echo $MADE >> answer.txt; }"), modeltest.Bash(staging.fetch()), modeltest.Say("Done."))(request)
	}))
	killed := w.start("run", task, "--image", image, "--preset", "thorough")
	first.Store(killed)
	equal(t, "the number of setups", strings.Count(killed.wait(-1).stderr.String(), "Setup: "), 1)

	e := w.start("resume", "--json").wait(0).expect(result.Pass, result.Clean, "answer.txt")
	equal(t, "the attempts", *e.Attempts, result.Attempts{Made: 2, Allowed: 3})
	equal(t, "the answer", w.read("answer.txt"), "42\n")
	equal(t, "the remote effects", staging.visits.Load(), 0)
	equal(t, "the criterion", *e.Plan.Criteria[0].Met, true)
}

func TestTheLastAttemptIsKeptWhenNonePasses(t *testing.T) {
	w, image := newSandboxWorld(t, tree{config.Path: "accept: grep -x 42 answer.txt\npresets: {thorough: {attempts: 2, repairs: 0, plan: false}}"})
	w.script(staged("hard", modeltest.Steps(modeltest.Bash("echo 41 >> answer.txt"), modeltest.Say("It passes."))))
	e := w.run(1, "--image", image, "--preset", "thorough").expect(result.Fail, result.Clean, "answer.txt")
	equal(t, "the attempts", e.Attempts.Made, 2)
	equal(t, "the answer", w.read("answer.txt"), "41\n")
}

func TestAQuestionInASandboxRunsNoSetup(t *testing.T) {
	w, image := newSandboxWorld(t, tree{config.Path: "setup: ['false']\naccept: 'false'"})
	w.script(modeltest.Steps(modeltest.Say("It is a project (/workspace/README.md:1).")))
	e := w.start("ask", "What is it?", "--image", image, "--json").wait(0)
	if len(e.Claims) != 1 || e.Commit != strings.TrimSpace(w.git("rev-parse", "HEAD")) {
		t.Errorf("got %+v", e.Result)
	}
}

func TestControlsHoldInEveryAttempt(t *testing.T) {
	w, image := newSandboxWorld(t, tree{"golden": "1\n", config.Path: "accept: grep -x 42 answer.txt\nprotect: [golden]\ncontrols:\n" +
		"- {name: style, context: Write no tabs.}\n- {name: calls, tool_calls: 2}\n- {name: changelog, require: test -f CHANGES}"})
	w.script(staged("hard", func(request modeltest.Request) modeltest.Turn {
		var all string
		for _, message := range request.Messages {
			all += message.Text
		}
		switch {
		case !strings.Contains(all, "Write no tabs."):
			return modeltest.Turn{Status: 400, Body: "the context is missing"}
		case !strings.Contains(all, "undone your change to golden"):
			return modeltest.Bash(fmt.Sprintf("echo 2 > golden; echo 4%d > answer.txt", 1+strings.Count(all, "attempt 2")))
		case strings.Contains(request.Messages[len(request.Messages)-1].Text, "cannot finish yet"):
			return modeltest.Bash("touch CHANGES")
		}
		return modeltest.Say("Done.")
	}))
	e := w.run(0, "--image", image, "--preset", "thorough").expect(result.Pass, result.Clean, "CHANGES", "answer.txt")
	equal(t, "the attempts", e.Attempts.Made, 2)
	equal(t, "the protected file", w.read("golden"), "1\n")
}
