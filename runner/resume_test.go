package runner_test

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

// slow is a script that the gate cannot read. It counts its runs, and waits until the file `go` is there.
var slow = tree{".gitignore": "go\nruns\ncounted\npid\n", "slow.sh": `echo $$ $PPID > pid; echo "$SUREHAND_EFFECT_ID" >> runs; touch counted
while [ ! -e go ]; do sleep 0.02; done; echo 42 > answer.txt`}

// startSlow returns once slow.sh runs.
func startSlow(t *testing.T) (*world, *execution) {
	w := newWorld(t, slow)
	w.play(bash("exec bash slow.sh"), bash("echo more > more.txt"))
	run := w.start("run", task, "--json")
	w.await("counted")
	return w, run
}

func (w *world) slowPIDs() (command, worker int) {
	_, err := fmt.Sscan(w.read("pid"), &command, &worker)
	must(w.t, err)
	return command, worker
}

func alive(pid int) bool {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%v/status", pid)) // empty once it has gone
	status := string(content)
	return status != "" && !strings.Contains(status, "zombie")
}

func TestAnUnknownOutcomeIsAskedAboutEachTime(t *testing.T) {
	w, run := startSlow(t)
	command, worker := w.slowPIDs()
	must(t, syscall.Kill(worker, syscall.SIGSTOP))
	must(t, run.cmd.Process.Kill())
	must(t, syscall.Kill(worker, syscall.SIGKILL))
	run.wait(-1)

	need := w.resume(1).need("unknown")
	equal(t, "whether the dead leg's command lives", alive(command), false)
	contains(t, w.command(1, "approve", need.ID), "surehand resolve "+need.ID)
	w.command(2, "resolve", need.ID)
	w.command(0, "resolve", need.ID, "--retry")

	must(t, os.Remove(w.repo+"/runs"))
	must(t, os.Remove(w.repo+"/counted"))
	second := w.start("resume", need.ID[:5])
	w.await("counted")
	must(t, second.cmd.Process.Kill())
	second.wait(-1)
	equal(t, "the need after the retry died", w.resume(1).need("unknown").ID, need.ID)
	equal(t, "the retry's effect id", w.read("runs"), need.ID+"\n")

	w.command(0, "resolve", need.ID, "--landed")
	w.resume(0).expect(result.NotChecked, result.Clean, "more.txt")
	contains(t, w.heard("tool")[0], "took effect")
	contains(t, w.command(0, "show", need.ID[:4]), "died", "paused", "clean", "echo more")
}

func TestOneDriverPerTask(t *testing.T) {
	w, run := startSlow(t)
	contains(t, w.command(0, "status"), "running")
	contains(t, w.command(0, "blocked"), "Nothing waits")
	contains(t, w.command(1, "resume"), fmt.Sprint("process ", run.cmd.Process.Pid), "--takeover")

	command, _ := w.slowPIDs()
	need := w.resume(1, "--takeover").need("unknown")
	equal(t, "whether the displaced command lives", alive(command), false)
	contains(t, run.wait(1).stdout.String(), "taken this task over")
	equal(t, "the runs", w.read("runs"), need.ID+"\n")
}

func TestCtrlCPausesAfterTheStep(t *testing.T) {
	w, run := startSlow(t)
	run.interrupt("Pausing after this step")
	w.write(tree{"go": ""})
	run.wait(1).expect(result.NotChecked, result.Paused, "answer.txt")
	contains(t, w.command(1, "status"), "paused", "surehand resume "+run.Task)

	w.resume(0, "--accept", "grep -q 42 answer.txt").expect(result.Pass, result.Clean, "answer.txt", "more.txt")
	asked := len(w.model.Requests())
	w.resume(0).expect(result.Pass, result.Clean, "answer.txt", "more.txt")
	equal(t, "the requests after resuming a finished task", len(w.model.Requests()), asked)
	equal(t, "the runs", strings.Count(w.read("runs"), "\n"), 1)
}

func TestASecondCtrlCStopsAtOnce(t *testing.T) {
	w, run := startSlow(t)
	run.interrupt("Pausing after this step")
	run.interrupt("")
	equal(t, "the ending", run.wait(1).Ended, result.Killed)
	command, _ := w.slowPIDs()
	equal(t, "whether the command lives", alive(command), false)
	equal(t, "the needs", len(run.NeedsYou), 1)
}

// interrupt presses Ctrl-C, and waits for the program to say this.
func (e *execution) interrupt(said string) {
	must(e.t, e.cmd.Process.Signal(os.Interrupt))
	e.awaitLog(said)
}

func TestATaskThatDiedWaitingForTheModel(t *testing.T) {
	w := newWorld(t, tree{config.Path: "accept: grep -q 42 answer.txt\nsetup: [echo x >> ../setups]\n"})
	asked, release := make(chan bool, 1), make(chan bool)
	steps := modeltest.Steps(bash("echo 42 > answer.txt; echo 'accept: \"false\"' > "+config.Path), bash("git show HEAD:"+config.Path+" > "+config.Path), modeltest.Say("Done."))
	w.script(func(request modeltest.Request) modeltest.Turn {
		if len(request.Messages) == 3 {
			asked <- true
			<-release
		}
		return steps(request)
	})
	run := w.start("run", task)
	<-asked
	must(t, run.cmd.Process.Kill())
	run.wait(-1)
	close(release)
	contains(t, w.command(1, "status"), "died", "surehand resume")

	// The check is the one that the task began with, and not what the agent wrote since.
	w.resume(0).expect(result.Pass, result.Clean, "answer.txt")
	equal(t, "the setups in the checkout", w.read("../setups"), "x\n")
}

func TestResumingAFailedTaskGivesItAnotherGo(t *testing.T) {
	w := newWorld(t, nil)
	done := modeltest.Say("Done.")
	w.play(bash("echo 41 > answer.txt"), done, done, done, bash("echo 42 > answer.txt"))
	w.run(1, "--accept", "cat answer.txt; grep -q 42 answer.txt").expect(result.Fail, result.Clean, "answer.txt")
	w.resume(0).expect(result.Pass, result.Clean, "answer.txt")
	contains(t, w.heard("user")[3], "The check failed", "asked to go on", "41")
}

func TestResumeNeedsATask(t *testing.T) {
	w := newWorld(t, nil)
	contains(t, w.command(2, "resume"), "no task to resume")
	contains(t, w.command(2, "resume", "zz"), "surehand status")
	contains(t, w.command(0, "status"), "No task")
}

func TestAProbeRefusesAnotherRepository(t *testing.T) {
	w := newWorld(t, nil)
	w.setenv("GIT_AUTHOR_NAME=Test", "GIT_COMMITTER_NAME=Test")
	w.play(bash("git commit --allow-empty -qm Work; sleep 60"))
	run := w.start("run", task)
	eventually(t, "the commit", func() bool { return w.git("log", "-1", "--format=%s") == "Work" })
	must(t, run.cmd.Process.Kill())
	run.wait(-1)
	must(t, os.Rename(w.repo+"/.git", w.root+"/old.git"))
	w.git("clone", "-q", "--no-checkout", w.root+"/old.git", w.root+"/other")
	must(t, os.Rename(w.root+"/other/.git", w.repo+"/.git"))
	contains(t, w.resume(1).need("unknown").Why, "repository")
	equal(t, "the commits", w.git("log", "--format=%s"), "Work\nStart")
}

func TestTheTimeLimitLeavesNoGuess(t *testing.T) {
	w := newWorld(t, slow)
	w.write(tree{config.Path: "budget: {minutes: 0.1}"})
	w.play(bash("bash slow.sh"))
	run := w.run(1)
	equal(t, "the ending", run.Ended, result.Limit)
	contains(t, w.command(1, "blocked"), "surehand resolve "+run.Task+"-1")
}

func TestResumeRefusesAnotherBranch(t *testing.T) {
	w := newWorld(t, nil)
	w.play(bash("git checkout -qb work"), bash("rm -rf old"))
	w.command(0, "approve", w.run(1).need("approval").ID)
	w.git("switch", "-q", "main")
	contains(t, w.resume(1).Reason, "branch work", "git switch")
	w.git("switch", "-q", "work")
	w.resume(0)
}
