//go:build linux

package runner_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/internal/programtest"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

// byDefault has no setting that names an image.
func (w *world) byDefault() *world {
	programtest.NeedNamespaces(w.t)
	w.write(tree{userConfig: ""})
	return w
}

func TestByDefaultTheAgentFindsNoSecretAndItsChangeArrives(t *testing.T) {
	const key, private = "a-model-key-that-was-planted", "a-private-key-that-was-planted"
	w := newWorld(t, tree{".gitignore": "deps/\nout/\n", "answer.txt": "41\n", "deps/check.sh": accept, "out/report": "mine\n", "old/file": ""}).byDefault()
	w.write(tree{"../.ssh/id_ed25519": private, "draft.txt": "uncommitted\n"})
	w.setenv("SUREHAND_API_KEY=" + key)
	// Counting shows a key that would be redacted if it were printed.
	w.play(bash(fmt.Sprintf("echo found $(cat ~/.ssh/* %s/.ssh/* /proc/[0-9]*/environ 2>/dev/null | grep -ac 'that-was-plante[d]') in $PWD; cat draft.txt", w.root)),
		bash("rm -rf old out; echo 42 > answer.txt"))

	e := w.run(0, "--accept", "rm out/* && sh deps/check.sh").expect(result.Pass, result.Clean, "answer.txt", "old/file")

	contains(t, w.heard("tool")[0], "found 0 in "+w.repo, "uncommitted")
	equal(t, "the image", e.Image, config.Local)
	equal(t, "git status", w.git("status", "--short"), " M answer.txt\n D old/file\n?? draft.txt")
	equal(t, "the person's ignored file", w.read("out/report"), "mine\n")
	contains(t, e.Text(), "also saw what git ignores", "deps")
	lacks(t, e.Text(), "not sandboxed")
	contains(t, w.output(0, "verify", "--accept", "test ! -e ~/.ssh"), "surehand verify --image ")
}

func TestByDefaultAnInterruptedScriptNeedsNoAnswer(t *testing.T) {
	w := newWorld(t, broken).byDefault()
	w.write(tree{"work.sh": "echo once >> log.txt; sleep $WAIT\n", "../wait.yml": "env: {WAIT: 600.17}", "../go.yml": "env: {WAIT: 0}"})
	w.play(fix, bash("sh work.sh"))
	first := w.start("run", task, "--accept", accept, "--config", "../wait.yml")
	eventually(t, "the script to wait", func() bool { return isRunning("sleep\x00600.17\x00") })
	must(t, first.cmd.Process.Kill())
	first.wait(-1)
	equal(t, "the answer before delivery", w.read("answer.txt"), "41\n")

	e := w.resume(0, "--config", "../go.yml").expect(result.Pass, result.Clean, "answer.txt", "log.txt")

	equal(t, "the image", e.Image, config.Local)
	equal(t, "the script's work", w.read("log.txt"), "once\n")
}

func TestByDefaultATaskDoesWithoutASnapshotThatCannotStart(t *testing.T) {
	w := newWorld(t, broken).byDefault()
	// The file's path just fits inside, and is too long in the task's folder, from where it would be copied.
	w.write(tree{"../deep.yml": `setup: ['cd .git; d=$(printf %0200d 0); while ((${#PWD} < 3850)); do mkdir $d; cd $d; done; touch $(printf %0$((4090 - ${#PWD}))d 0)']`})
	w.play(fix)
	output := w.command(0, "run", task, "--accept", accept, "--config", "../deep.yml")
	contains(t, output, "No snapshot could be taken", "PASS")
	equal(t, "the answer", w.read("answer.txt"), "42\n")
}

func isRunning(commandLine string) bool {
	processes, _ := os.ReadDir("/proc")
	for _, process := range processes {
		if line, _ := os.ReadFile("/proc/" + process.Name() + "/cmdline"); string(line) == commandLine {
			return true
		}
	}
	return false
}

func TestWhereNoSandboxCanBeHadNothingRuns(t *testing.T) {
	w := newWorld(t, broken).byDefault()
	w.script(modeltest.Steps(fix))
	output := w.withoutNamespaces(`for command in "run Answer" "ask Why" "verify --accept true" doctor; do "$0" $command; echo "exit $?"; done`)
	contains(t, strings.Join(strings.Fields(output), " "), "user.max_user_namespaces=", "start Docker or Podman", "--image host", "FAIL local")
	equal(t, "the count of refusals", strings.Count(output, "exit 2"), 3)
	equal(t, "the number of requests", len(w.model.Requests()), 0)
}

// withoutNamespaces runs a script, whose $0 is the binary, where the kernel refuses user namespaces.
func (w *world) withoutNamespaces(script string) string {
	w.t.Helper()
	// The limit holds only inside this new namespace.
	cmd := exec.Command("bash", "-c", "echo 0 >/proc/sys/user/max_user_namespaces || exit\n"+script, programtest.Path(w.t))
	cmd.Dir, cmd.Env, cmd.SysProcAttr = w.repo, w.env, &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}}
	output, err := cmd.CombinedOutput()
	if err != nil {
		w.t.Fatalf("%v\n%s", err, output)
	}
	return string(output)
}

func TestByDefaultARecordingFromTheHostReplaysInTheSandbox(t *testing.T) {
	w := newWorld(t, broken).byDefault()
	w.script(func(request modeltest.Request) modeltest.Turn {
		scratch, _ := filepath.Glob(w.state + "/tasks/*/tmp")
		return modeltest.Steps(bash("echo 42 > "+scratch[0]+"/draft; ls $TMPDIR/draft; cp $TMPDIR/draft answer.txt"), modeltest.Say("Done."))(request)
	})
	w.run(0, "--image", "host", "--record", "../recording.jsonl")
	w.write(broken)
	e := w.run(0, "--replay", "../recording.jsonl").expect(result.NotChecked, result.Clean, "answer.txt")
	equal(t, "the image", e.Image, config.Local)
}

func TestByDefaultARecordingOfTheFirstReleaseReplays(t *testing.T) {
	w := storedWorld(t).byDefault()
	w.git("clean", "-qf")
	w.write(tree{"../recording.jsonl": sample(t, "recording.jsonl")})
	e := w.run(0, "--replay", "../recording.jsonl").expect(result.Pass, result.Clean, "answer.txt")
	equal(t, "the image", e.Image, config.Local)
}
