package runner_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

// verify runs that command with --json. It demands an exit code, and that the checkout and the state are as before.
func (w *world) verify(code int, flags ...string) *execution {
	w.t.Helper()
	before := contents(w.t, w.repo)
	e := w.start(append([]string{"verify", "--json"}, flags...)...).wait(code)
	if !maps.Equal(before, contents(w.t, w.repo)) {
		w.t.Errorf("the checkout has changed:\n%s", w.git("status", "--short", "--ignored"))
	}
	w.wantNoState()
	return e
}

func (w *world) wantNoState() {
	w.t.Helper()
	if left, _ := filepath.Glob(filepath.Join(w.state, "*", "*")); len(left) > 0 || w.exists("../state/ledger.db") {
		w.t.Errorf("state was left: %v", left)
	}
}

func (w *world) commitAll() string {
	w.git("add", "-A")
	w.git("-c", "maintenance.auto=false", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "More")
	return w.git("rev-parse", "HEAD")
}

func TestVerifyChecksTheCheckoutOnceAsItIs(t *testing.T) {
	w := newWorld(t, tree{"answer": "41\n", config.Path: "accept: exit 9\n"})
	w.write(tree{"answer": "42\n", "new": "", config.Path: `
setup: ["echo installing; touch installed"]
accept: echo testing; test -f installed -a -f new && grep 42 answer && touch made
tools: [{name: notify, description: Tells someone., url: "https://example.com/", secret: SUREHAND_SECRET_UNSET}]
`})
	e := w.verify(0).expect(result.Pass, result.Clean)
	equal(t, "the count of setups", strings.Count(e.stderr.String(), "| installing\n"), 1)
	equal(t, "the count of checks", strings.Count(e.stderr.String(), "| testing\n"), 1)
	report := w.output(0, "verify")
	contains(t, report, "PASS\n", "on this checkout, and it passed", "No model")
	lacks(t, report, "NO CHANGE", "Task", "Cost")
}

func TestVerifyBorrowsWhatGitIgnoresOnTheHost(t *testing.T) {
	w := newWorld(t, tree{".gitignore": "deps/\n"})
	w.write(tree{"deps/library": ""})
	w.verify(0, "--accept", "test -f deps/library")
}

func TestVerifyComparesWithTheMergeBase(t *testing.T) {
	w := newWorld(t, tree{"answer": "41\n", "old": ""})
	base := w.git("rev-parse", "HEAD")
	w.write(tree{"later": ""})
	w.commitAll()
	w.git("checkout", "-qb", "work", base)
	must(t, os.Remove(filepath.Join(w.repo, "old")))
	w.write(tree{".github/workflows/ci.yml": "on: push\n"})
	w.commitAll()
	w.write(tree{"answer": "42\n", config.Path: "protect: [answer]\naccept: test ! -e later && grep 42 answer\n"})

	e := w.verify(0, "--base", "main").expect(result.Pass, result.Clean, config.Path, ".github/workflows/ci.yml", "answer", "old")
	equal(t, "the base", e.Verify.Base, base)
	equal(t, "the baseline's tree", e.Baseline.Tree, w.git("rev-parse", base+"^{tree}"))
	equal(t, "the baseline's exit code", e.Baseline.ExitCode, 1)
	w.commitAll()
	equal(t, "the checked tree", e.Check.Tree, w.git("rev-parse", "HEAD^{tree}"))

	same := w.verify(0, "--base", "HEAD").expect(result.Pass, result.Clean)
	equal(t, "the count of checks", strings.Count(same.stderr.String(), "| 42\n"), 1)
	w.write(tree{"answer": "43\n"})
	contains(t, w.output(1, "verify", "--base", "HEAD"), "FAIL\n", "On the base, commit "+w.git("rev-parse", "HEAD")+", it passed.")
}

func TestVerifyTriesAChangeThatBringsItsOwnSetUp(t *testing.T) {
	w := newWorld(t, nil)
	w.write(tree{"install.sh": "touch installed\n", config.Path: "setup: [bash install.sh]\naccept: test -f installed\n"})
	e := w.verify(0, "--base", "HEAD")
	equal(t, "the base", e.Verify.Base, "")
	contains(t, strings.Join(e.Notes, "\n"), "could not be prepared")
}

func TestVerifyNeverJudgesANewDockerfileByTheOldOne(t *testing.T) {
	w := newWorld(t, tree{"Dockerfile": "FROM example.com/old\n", config.Path: "image: ./Dockerfile\naccept: 'true'\n"})
	lacks(t, w.output(1, "verify", "--base", "HEAD"), "edits Dockerfile")
	w.write(tree{"Dockerfile": "FROM example.com/new\n"})
	contains(t, w.output(1, "verify", "--base", "HEAD"), "edits Dockerfile", "no container engine answers")
}

func TestVerifySaysWhatToDoNext(t *testing.T) {
	for name, c := range map[string]struct{ settings, want string }{
		"no check":                {"setup: [echo ready]", "Set `accept`"},
		"no check and no setup":   {"", "known command that runs tests"},
		"no check, setup fails":   {"setup: ['echo no such package; false']", "no such package"},
		"setup fails":             {"setup: ['echo no such package; false']\naccept: 'true'", "`setup`"},
		"a program is missing":    {"accept: no-such-runner", "not installed on this machine"},
		"the tests fail":          {"accept: echo refused; false", "`services`"},
		"the tests take too long": {"accept: sleep 60\nbudget: {check_minutes: 0.02}", "budget.check_minutes"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tree{config.Path: c.settings + "\n"})
			report := w.output(1, "verify")
			contains(t, report, c.want, "surehand verify")
			lacks(t, report, "resume", "agent")
			w.wantNoState()
		})
	}
}

func TestVerifySaysThatTestsNeedDocker(t *testing.T) {
	w := newWorld(t, tree{"answer_test.go": "package answer\n",
		"go.mod": "module example.com/answer\n\ngo 1.26\n\nrequire github.com/testcontainers/testcontainers-go v0.38.0\n"})
	contains(t, w.verify(1).expect(result.NotChecked, result.Clean).Text(), "no Docker in the sandbox", "Set `accept`")
}

func TestVerifyRefusesABaseThatIsNone(t *testing.T) {
	w := newWorld(t, nil)
	for _, ref := range []string{"mian", "--all", "^HEAD", "HEAD:README.md"} {
		contains(t, w.command(2, "verify", "--base="+ref), "names no commit")
	}
	w.git("checkout", "-q", "--orphan", "apart")
	contains(t, w.command(2, "verify", "--base", "main"), "no commit in common")
	w.commitAll()
	contains(t, w.command(2, "verify", "--base", "main"), "no commit in common", "--unshallow")
}

func TestVerifyShowsOutputAsItComesAndCleansUpAfterAKill(t *testing.T) {
	const key = "a-key-that-no-pattern-knows"
	w := newWorld(t, tree{"key": key + "\n"})
	w.setenv("OPENAI_API_KEY=" + key)
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
		e := w.start("verify", "--accept", `cat key; printf '\033]0;title\a\n'; echo half"way"; sleep 600`)
		e.awaitLog("| halfway\n")
		contains(t, e.stderr.String(), "| [redacted]\n")
		lacks(t, e.stderr.String(), key, "\x1b")
		must(t, e.cmd.Process.Signal(signal))
		e.wait(map[syscall.Signal]int{syscall.SIGKILL: -1, syscall.SIGINT: 1}[signal])
	}
	w.wantNoState()
}

func TestVerifyUsesTheDetectedCheckAndSaysSo(t *testing.T) {
	w := newWorld(t, tree{"go.mod": "module example.com/answer\n\ngo 1.26\n", "answer_test.go": "package answer\n"})
	w.write(tree{"../bin/go": "#!/bin/sh\necho \"go was given $*\"\n"}) // a real one would spend seconds on an empty cache
	must(t, os.Chmod(filepath.Join(w.root, "bin/go"), 0o755))
	w.setenv("PATH=" + filepath.Join(w.root, "bin") + ":" + os.Getenv("PATH"))
	e := w.verify(0)
	contains(t, e.stderr.String(), "| go was given test -v ./...")
	contains(t, e.Text(), "this one was detected")
}
