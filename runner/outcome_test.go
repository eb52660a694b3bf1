package runner_test

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/runner/result"
)

const accept = "grep -x 42 answer.txt"

var (
	bash   = modeltest.Bash
	broken = tree{"answer.txt": "41\n"}
	fix    = bash("echo 42 > answer.txt")
)

func call(name, arguments string) modeltest.Turn {
	return modeltest.Turn{Calls: []modeltest.Call{{Name: name, Arguments: arguments}}}
}

func TestPassIsAboutTheChangedTree(t *testing.T) {
	w := newWorld(t, broken)
	w.play(fix)
	run := w.run(0, "--accept", accept).expect(result.Pass, result.Clean, "answer.txt")
	equal(t, "the baseline's exit code", run.Baseline.ExitCode, 1)
	equal(t, "the baseline's tree", run.Baseline.Tree, w.git("rev-parse", "HEAD^{tree}"))
	w.git("add", "-A")
	equal(t, "the checked tree", run.Check.Tree, w.git("write-tree"))
	contains(t, w.heard("user")[0], task, "Before any change the check fails")
}

func TestTheAgentsWordIsNoPass(t *testing.T) {
	w := newWorld(t, broken)
	w.script(modeltest.Steps(bash("echo 43 > answer.txt"), modeltest.Say("All tests pass.")))
	run := w.run(1, "--accept", accept).expect(result.Fail, result.Clean, "answer.txt")
	equal(t, "what the agent said", run.Said, "All tests pass.")
}

func TestDoingNothingFailsAFailingCheck(t *testing.T) {
	w := newWorld(t, broken)
	w.play()
	w.run(1, "--accept", accept).expect(result.Fail, result.Clean)
}

func TestWithoutACheckTheJSONHasTheContractsFields(t *testing.T) {
	w := newWorld(t, broken)
	w.play(fix)
	run := w.run(0).expect(result.NotChecked, result.Clean, "answer.txt")
	var fields map[string]json.RawMessage
	must(t, json.Unmarshal(run.stdout.Bytes(), &fields))
	for name, want := range map[string]string{"schema": `"result/v1"`, "task": `"` + run.Task + `"`, "outcome": `"not_checked"`,
		"ended": `"clean"`, "needs_you": "[]", "claims": "[]", "open_questions": "[]"} {
		equal(t, name, string(fields[name]), want)
	}
	contains(t, string(fields["changed"]), `"path":"answer.txt"`, `"added":1`, `"removed":1`)
	contains(t, string(fields["used"]), `"requests":2`, `"tokens":`, `"cost_usd":null`, `"priced_requests":0`)
	contains(t, run.stderr.String(), "Task "+run.Task, "$ echo 42 > answer.txt")
}

func TestTheLastScreenSaysWhenTheCheckPassedAllAlong(t *testing.T) {
	w := newWorld(t, broken)
	w.play(fix)
	run := w.start("run", task, "--accept", "true").wait(0)
	contains(t, run.stdout.String(), "PASS", "passed before the change too", "not sandboxed", "answer.txt +1 -1")
}

func TestAMissingToolchainStopsBeforeAnyRequest(t *testing.T) {
	t.Parallel()
	for name, command := range map[string]string{"command": "no-such-compiler test", "interpreter": "env no-such-compiler test"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, broken)
			w.play(fix)
			run := w.run(1, "--accept", command).expect(result.NotChecked, result.Other)
			contains(t, run.Reason, "no-such-compiler", "not installed on this machine")
			equal(t, "the number of requests", len(w.model.Requests()), 0)
		})
	}
}

func TestTheCheckMayBeAScriptThatTheTaskWrites(t *testing.T) {
	t.Parallel()
	for name, command := range map[string]string{"by path": "./check.sh", "as an argument": "bash check.sh", "sh": "sh -c ./check.sh"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			w.play(bash("echo true > check.sh; chmod +x check.sh"))
			e := w.run(0, "--accept", command).expect(result.NotChecked, result.Clean, "check.sh")
			equal(t, "the proof of work that wrote its own judge", e.Proof, result.TestsChanged)
		})
	}
}

func TestAFailingSetupStopsBeforeAnyRequest(t *testing.T) {
	w := newWorld(t, tree{".github/surehand.yml": "setup: ['echo no luck; exit 3']\n"})
	w.play()
	contains(t, w.run(1).expect(result.NotChecked, result.Other).Reason, "exit code 3", "no luck")
	equal(t, "the number of requests", len(w.model.Requests()), 0)
}

func TestAnIgnoredFileOfTheAgentsEarnsNoPass(t *testing.T) {
	t.Parallel()
	for name, path := range map[string]string{"new": "local.cfg", "edited": "old.cfg",
		"new in an old folder": "node_modules/new.js", "edited in an old folder": "node_modules/lib/index.js"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tree{".gitignore": "*.cfg\nnode_modules/\n", "old.cfg": "41\n", "node_modules/lib/index.js": "41\n"})
			w.play(bash("echo 42 > " + path + "; touch -t 200001010000 " + path + "; echo more >> README.md"))
			run := w.run(1, "--accept", "grep -x 42 "+path).expect(result.Fail, result.Clean, "README.md")
			contains(t, run.Text(), path)
		})
	}
}

func TestInstalledDependenciesServeTheCheck(t *testing.T) {
	w := newWorld(t, tree{".gitignore": "node_modules/\n", "node_modules/lib/check.sh": accept, "answer.txt": "41\n"})
	w.play(fix, bash("mkdir node_modules/.cache; touch node_modules/.cache/entry"))
	run := w.run(0, "--accept", "sh node_modules/lib/check.sh").expect(result.Pass, result.Clean, "answer.txt")
	contains(t, strings.Join(run.Notes, "\n"), "node_modules")
	equal(t, "the dependency", w.read("node_modules/lib/check.sh"), accept)
}

func TestUncommittedWorkIsTheBaseAndIsKept(t *testing.T) {
	w := newWorld(t, broken)
	w.write(tree{"staged.txt": "mine\n", "README.md": "edited\n", "check.sh": accept})
	w.git("add", "staged.txt")
	w.play(fix)
	w.run(0, "--accept", "grep edited README.md && test -f staged.txt && sh check.sh").expect(result.Pass, result.Clean, "answer.txt")
	equal(t, "git status", w.git("status", "--short"), " M README.md\n M answer.txt\nA  staged.txt\n?? check.sh")
}

func TestNothingIsWrittenInTheRepositoryButTheChange(t *testing.T) {
	w := newWorld(t, broken)
	w.write(tree{"draft.txt": "uncommitted\n"})
	want := contents(t, w.repo)
	want["answer.txt"] = "42\n"
	w.play(fix)
	w.run(0, "--accept", "touch made-by-the-check; "+accept)
	if got := contents(t, w.repo); !maps.Equal(got, want) {
		t.Errorf("the repository holds %q, want %q", got, want)
	}
}

func TestSetupCannotRepairTheTreeThatIsChecked(t *testing.T) {
	w := newWorld(t, tree{"gen.txt": "good\n", ".github/surehand.yml": "setup: echo good > gen.txt"})
	w.play(bash("echo broken > gen.txt"))
	run := w.run(1, "--accept", "grep good gen.txt").expect(result.Fail, result.Clean, "gen.txt")
	contains(t, run.Text(), "Setup changed tracked files, such as gen.txt")
}

func TestAChangeThatCannotBeReadIsNotCalledNone(t *testing.T) {
	w := newWorld(t, tree{"end.sh": "echo more >> README.md; kill -9 $1"})
	w.play(bash("sh end.sh $PPID"))
	run := w.run(1).expect(result.NotChecked, result.Crash)
	contains(t, run.Text(), "No change was handed over")
}

func TestAKeyThatAFileAlreadyHadRefusesNothing(t *testing.T) {
	w := newWorld(t, tree{"README.md": "Use the key no-key-is-required.\n"})
	w.setenv("SUREHAND_API_KEY=no-key-is-required")
	w.play(bash("echo more >> README.md"))
	w.run(0).expect(result.NotChecked, result.Clean, "README.md")
}

func TestACheckLeavesIgnoredFilesAsTheyWereForThePersonAndTheNextCheck(t *testing.T) {
	w := newWorld(t, tree{".gitignore": "node_modules/\nout/\n*.db\n", "answer.txt": "41\n",
		"node_modules/lib/check.sh": accept, "out/report": "mine\n", "dev.db": "mine\n"})
	w.play(fix, bash("mkdir node_modules/.agent; touch node_modules/.agent/cache"))
	w.run(0, "--accept", "grep mine dev.db && rm out/* && echo x > dev.db && mkdir node_modules/.tool && touch node_modules/.tool/cache && "+
		"sh node_modules/lib/check.sh").expect(result.Pass, result.Clean, "answer.txt")
	equal(t, "the person's files", w.read("out/report")+w.read("dev.db"), "mine\nmine\n")
	equal(t, "the check's cache in the checkout", w.exists("node_modules/.tool"), false)
}

func TestAFixInANewIgnoredFolderEarnsNoPassThroughAnInstall(t *testing.T) {
	t.Parallel()
	for name, check := range map[string]string{"a workspace's link": "sh node_modules/app/main.sh", "an activated environment": "app"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tree{".gitignore": "node_modules/\n.venv/\nlib/\n", "app/main.sh": "exit 1\n", "node_modules/other": ""})
			w.write(tree{".venv/bin/app": "#!/bin/sh\nexec sh " + w.repo + "/app/main.sh\n"})
			must(t, errors.Join(os.Chmod(w.repo+"/.venv/bin/app", 0o755), os.Symlink("../app", w.repo+"/node_modules/app")))
			w.setenv("PATH=" + w.repo + "/.venv/bin:" + os.Getenv("PATH"))
			w.play(bash(`mkdir app/lib; echo true > app/lib/fix.sh; echo '. "$(dirname "$0")/lib/fix.sh"' > app/main.sh`))
			run := w.run(1, "--accept", check).expect(result.Fail, result.Clean, "app/main.sh")
			contains(t, run.Check.Output, "lib/fix.sh")
		})
	}
}
