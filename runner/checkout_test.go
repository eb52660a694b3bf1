//go:build ci

package runner_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/internal/programtest"
	"github.com/surehand-dev/surehand/runner/result"
)

// playMeanwhile is play, with a person who acts while the model thinks about its last turn.
func (w *world) playMeanwhile(person func(), turns ...modeltest.Turn) {
	steps, once := modeltest.Steps(append(turns, modeltest.Say("Done."))...), sync.OnceFunc(person)
	w.script(func(request modeltest.Request) modeltest.Turn {
		if len(request.Messages) == 2*len(turns)-1 {
			once()
		}
		return steps(request)
	})
}

func (w *world) stateBytes() (total int) {
	for _, content := range contents(w.t, w.state+"/tasks") {
		total += len(content)
	}
	return total
}

func noise(size int) string {
	content := make([]byte, size)
	rand.Read(content)
	return string(content)
}

func TestASwitchOfBranchStopsTheAgent(t *testing.T) {
	t.Parallel()
	for name, switchTo := range map[string][]string{"another branch": {"-c", "other"}, "a detached HEAD": {"--detach"}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			w.setenv("GIT_AUTHOR_NAME=Test", "GIT_COMMITTER_NAME=Test")
			w.playMeanwhile(func() { w.git(append([]string{"switch", "-q"}, switchTo...)...) }, bash("echo 42 > answer.txt; git add .; git commit -qm Work"))
			contains(t, w.run(1).expect(result.NotChecked, result.Other).Reason, "branch main", "`git switch main`")
			equal(t, "the commits", w.git("log", "--format=%s"), "Start")
			w.git("switch", "-q", "main")
			w.resume(0).expect(result.NotChecked, result.Clean, "answer.txt")
		})
	}
}

func TestASwitchDuringACommandIsNotTheAgents(t *testing.T) {
	t.Parallel()
	for _, killed := range []bool{false, true} {
		t.Run(fmt.Sprint("killed ", killed), func(t *testing.T) {
			w, run := startSlow(t)
			w.git("switch", "-qc", "other")
			if killed {
				must(t, run.cmd.Process.Kill())
				run.wait(-1)
				run = w.start("resume", "--json")
			} else {
				w.write(tree{"go": ""})
			}
			contains(t, run.wait(1).Reason, "`git switch main`")
			equal(t, "whether the agent went on", w.exists("more.txt"), false)
		})
	}
}

func TestAFileSavedDuringTheCheckIsCheckedToo(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		save    string
		code    int
		outcome result.Outcome
		ended   result.Ending
	}{
		"harmless":   {"echo x > $HOME/repo/notes", 0, result.Pass, result.Clean},
		"breaking":   {"touch $HOME/repo/broken", 1, result.Fail, result.Clean},
		"never ends": {"echo x >> $HOME/repo/notes", 1, result.NotChecked, result.Other},
		"a switch":   {"git -C $HOME/repo switch -qc other", 1, result.NotChecked, result.Other},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			w.play(bash("echo 42 > answer.txt"))
			e := w.run(c.code, "--accept", "grep -q 42 answer.txt && test ! -e broken && "+c.save).expect(c.outcome, c.ended, "answer.txt")
			contains(t, e.Reason+strings.Join(e.Notes, ""), "checkout")
			if c.ended == result.Clean {
				w.git("add", "-A")
				equal(t, "the checked tree", e.Check.Tree, w.git("write-tree"))
			}
		})
	}
}

func TestALogInTheCheckoutCostsNoPass(t *testing.T) {
	w := newWorld(t, nil)
	w.play(bash("echo 42 > answer.txt"))
	cmd := exec.Command("bash", "-c", `"$0" run Answer --accept "grep -q 42 answer.txt" > log 2>&1`, programtest.Path(t))
	cmd.Dir, cmd.Env = w.repo, w.env
	equal(t, "the error", cmd.Run(), nil)
	contains(t, w.read("log"), "PASS")
}

func TestOneTaskAtATimeInACheckout(t *testing.T) {
	w, run := startSlow(t)
	contains(t, w.command(1, "run", "Another"), "running in this checkout", fmt.Sprint("process ", run.cmd.Process.Pid), "worktree")
	equal(t, "the tasks", strings.Count(w.command(0, "status"), "\n"), 1)
	contains(t, w.command(0, "prune"), "Pruned 0 tasks")
	w.setenv("SUREHAND_HOME=" + w.root + "/other")
	contains(t, w.command(1, "run", "Another"), "running in this checkout")
	w.script(modeltest.Steps(modeltest.Say("It is a project (README.md:1).")))
	w.command(0, "ask", "What is it?")
	w.write(tree{"go": ""})
	run.wait(0).expect(result.NotChecked, result.Clean, "answer.txt", "more.txt")
	w.play()
	w.run(0)
}

func TestEditsBetweenLegsAreNoPartOfTheChange(t *testing.T) {
	w := newWorld(t, nil)
	w.play(bash("echo 42 > answer.txt"), bash("rm -rf old"))
	w.command(0, "approve", w.run(1).need("approval").ID)
	w.write(tree{"README.md": "Mine.\n", ".github/workflows/ci.yml": "on: push\n"})
	w.resume(0, "--accept", "grep Mine README.md").expect(result.Pass, result.Clean, "answer.txt")
}

func TestResumeClearsWhatAKilledCommitLeft(t *testing.T) {
	w := newWorld(t, nil)
	w.setenv("GIT_AUTHOR_NAME=Test", "GIT_COMMITTER_NAME=Test")
	w.write(tree{".git/hooks/pre-commit": "#!/bin/sh\n[ -e ../pids ] && exit\necho $PPID $$ > ../new; mv ../new ../pids; exec sleep 60\n"})
	must(t, os.Chmod(w.repo+"/.git/hooks/pre-commit", 0o700))
	w.play(bash("echo more >> README.md"), bash("git commit -qam Work"))
	run := w.start("run", task)
	w.await("../pids")
	var git, hook int
	_, err := fmt.Sscan(w.read("../pids"), &git, &hook)
	must(t, err)
	must(t, run.cmd.Process.Signal(syscall.SIGSTOP))
	must(t, syscall.Kill(git, syscall.SIGKILL))
	must(t, run.cmd.Process.Kill())
	run.wait(-1)
	equal(t, "whether git left its lock", w.exists(".git/index.lock"), true)
	w.resume(0)
	equal(t, "the commits", w.git("log", "--format=%s"), "Work\nStart")
}

// finishAndFollowUp takes a task beside a large untracked file through a follow-up, pruning, and another follow-up.
func finishAndFollowUp(t *testing.T, w *world, flags ...string) {
	w.write(tree{"large.bin": noise(2 << 20), "draft.txt": "draft\n"})
	w.play(bash("echo 42 >> draft.txt"), modeltest.Say("Done."), bash("cat draft.txt mine.txt > second.txt"), modeltest.Say("Done."), bash("cp second.txt third.txt"))
	w.run(0, append(flags, "--accept", "grep 42 draft.txt")...).expect(result.Pass, result.Clean, "draft.txt")
	equal(t, "whether copies are kept", w.stateBytes() > 100<<10, false)

	w.write(tree{"mine.txt": "mine\n"})
	e := w.resume(0, "--answer", "Go on.").expect(result.Pass, result.Clean, "draft.txt", "second.txt")
	equal(t, "the first file's status", e.Changed[0].Status, "modified")
	equal(t, "whether copies are kept", w.stateBytes() > 100<<10, false)

	contains(t, w.command(0, "prune"), "Pruned 1 task")
	contains(t, w.command(0, "prune"), "Pruned 0 tasks")
	w.resume(0, "--answer", "Once more.").expect(result.Pass, result.Clean, "third.txt")
	equal(t, "the last file", w.read("third.txt"), "draft\n42\nmine\n")
}

func TestAFinishedTaskKeepsNoCopies(t *testing.T) { finishAndFollowUp(t, newWorld(t, nil)) }

func TestPruneKeepsAnUnfinishedTaskUnlessItIsNamed(t *testing.T) {
	w := newWorld(t, nil)
	w.play(bash("rm -rf old"))
	paused := w.run(1)
	contains(t, w.command(0, "prune"), "Pruned 0 tasks", "Kept 1 unfinished task")
	contains(t, w.command(0, "prune", paused.Task[:4]), "Pruned 1 task")
	contains(t, w.resume(1).Reason, "pruned before it had finished")
	w.command(2, "prune", "zz")
}
