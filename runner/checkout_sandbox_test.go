//go:build ci && containers

package runner_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/internal/programtest"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

func TestAFinishedSandboxTaskKeepsNoCopies(t *testing.T) {
	w, image := newSandboxWorld(t, nil)
	finishAndFollowUp(t, w, "--image", image)
}

func TestAFollowUpCanTakeTheWholeChangeBack(t *testing.T) {
	w, image := newSandboxWorld(t, nil)
	w.play(bash("echo 42 > answer.txt"), modeltest.Say("Done."), bash("rm answer.txt"))
	w.run(0, "--image", image)
	w.resume(0, "--answer", "Undo it.").expect(result.NotChecked, result.Clean)
	equal(t, "the status", w.git("status", "--porcelain"), "")
}

func TestTheVerdictIsForTheCheckoutThatWasDeliveredTo(t *testing.T) {
	w, image := newSandboxWorld(t, tree{"expected.txt": "42\n"})
	w.playMeanwhile(func() { w.write(tree{"expected.txt": "43\n"}) }, bash("echo 42 > answer.txt"))
	e := w.run(1, "--image", image, "--accept", "cmp answer.txt expected.txt").expect(result.Fail, result.Clean, "answer.txt")
	contains(t, strings.Join(e.Notes, "\n"), "expected.txt", "Without your edits, the check passed")
}

func TestNothingIsDeliveredToAnotherBranch(t *testing.T) {
	w, image := newSandboxWorld(t, nil)
	w.playMeanwhile(func() { w.git("switch", "-qc", "other") }, bash("echo 42 > answer.txt"))
	e := w.run(1, "--image", image, "--accept", "grep 42 answer.txt").expect(result.NotChecked, result.Other, "answer.txt")
	contains(t, e.Reason, e.Patch, "`git switch main`")
	w.resume(1)
	contains(t, w.command(0, "prune"), "Kept 1 unfinished")
	equal(t, "the status", w.git("status", "--porcelain"), "")
	w.git("switch", "-q", "main")
	w.resume(0).expect(result.Pass, result.Clean, "answer.txt")
	equal(t, "the answer", w.read("answer.txt"), "42\n")
}

func TestACommitInASubmoduleFailsAndIsInThePatch(t *testing.T) {
	w, image := newSandboxWorld(t, nil)
	w.addSubmodule()
	w.play(bash("cd sub; echo 42 > answer.txt; git add .; git commit -qm Work"))
	e := w.run(1, "--image", image)
	contains(t, e.Reason, e.Patch, "submodule")
	w.git("apply", w.resume(1).Patch)
	equal(t, "the answer", w.read("sub/answer.txt"), "42\n")
	e = w.resume(0, "--accept", "grep 42 sub/answer.txt").expect(result.NotChecked, result.Clean)
	equal(t, "the check's success, with no change outside the submodule", e.Check.Passed(), true)
}

func TestWorkInASubmoduleIsDoneAgainAfterAKillAtTheEnd(t *testing.T) {
	w, image := newSandboxWorld(t, nil)
	w.addSubmodule()
	edit := bash("echo 42 > sub/answer.txt")
	w.play(edit, modeltest.Say("Done."), edit)
	killed := exec.Command(programtest.ChaosPath(t), "run", task, "--image", image)
	killed.Dir, killed.Env = w.repo, append(w.env, "SUREHAND_KILL_AT=finished")
	contains(t, fmt.Sprint(killed.Run()), "killed")
	w.git("apply", w.resume(1).Patch)
	equal(t, "the answer", w.read("sub/answer.txt"), "42\n")
}

func TestACommitOfThePersonsInASubmoduleIsChecked(t *testing.T) {
	w, image := newSandboxWorld(t, nil)
	w.addSubmodule()
	w.playMeanwhile(func() {
		w.git("-C", "sub", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Mine", "--allow-empty")
	}, bash("echo 42 > answer.txt"))
	w.run(0, "--image", image, "--accept", "grep 42 answer.txt && test -e sub/README.md").expect(result.Pass, result.Clean, "answer.txt")
}

func TestAnAttemptThatLostIsNeverDelivered(t *testing.T) {
	w, image := newSandboxWorld(t, tree{config.Path: "accept: grep -x 42 answer.txt\npresets: {thorough: {plan: false}}"})
	w.script(staged("hard", modeltest.Steps(bash("echo 41 > answer.txt"), modeltest.Say("It passes."))))
	run := w.start("run", task, "--json", "--image", image, "--preset", "thorough")
	run.awaitLog("Attempt 2 of")
	must(t, run.cmd.Process.Signal(syscall.SIGTERM))
	equal(t, "the ending", run.wait(1).Ended, result.Killed)
	_, err := os.Stat(w.repo + "/answer.txt")
	equal(t, "whether the answer is missing", os.IsNotExist(err), true)
}
