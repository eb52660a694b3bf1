package workspace

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// task is a real supervisor with a worker and a command. Processes write their ids to files in dir.
type task struct {
	*testing.T
	id, dir    string
	supervisor *exec.Cmd
}

const prelude = `echo $PPID > worker; echo $$ > shell; echo 'echo $$ > $1; exec sleep 600' > stay;`

func startTask(t *testing.T, script string) task {
	t.Helper()
	k := task{T: t, id: rand.Text(), dir: t.TempDir()}
	if err := exec.Command("git", "init", "-q", k.dir).Run(); err != nil {
		t.Fatal(err)
	}
	// A person may have the variable in their own shell.
	k.supervisor = k.spawn([]string{"SUREHAND_TASK_ID=" + k.id}, os.Args[0], "supervise", k.id, k.dir, prelude+script)
	return k
}

func (k task) spawn(env []string, args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env = append(os.Environ(), env...)
	if err := cmd.Start(); err != nil {
		k.Fatal(err)
	}
	k.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	return cmd
}

func (k task) read(name string) string {
	k.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if text, _ := os.ReadFile(filepath.Join(k.dir, name)); len(text) > 0 {
			return strings.TrimSpace(string(text))
		}
	}
	k.Fatalf("%s was never written", name)
	return ""
}

func (k task) pids(names ...string) (pids []int) {
	for _, name := range names {
		pid, err := strconv.Atoi(k.read(name))
		if err != nil {
			k.Fatal(err)
		}
		pids = append(pids, pid)
	}
	return pids
}

// crash kills the worker first, so that it has no chance to tidy up.
func (k task) crash() {
	worker := k.pids("worker")[0]
	_ = syscall.Kill(worker, syscall.SIGKILL)
	_ = k.supervisor.Process.Kill()
	for running(worker) {
		time.Sleep(time.Millisecond)
	}
}

func (k task) stop(ctx context.Context) (int, error) {
	return StopLeftovers(ctx, k.id, filepath.Join(k.dir, "state"))
}

func (k task) need(want bool, pids ...int) {
	k.Helper()
	for i, pid := range pids {
		if running(pid) != want {
			k.Errorf("process %d of %v: running is %v", i, pids, !want)
		}
	}
}

func running(pid int) bool {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return err == nil && !strings.Contains(string(status), "(zombie)")
}

func TestLeftoversOfAKilledLeg(t *testing.T) {
	t.Parallel()
	k := startTask(t, `exec 3>&1 4>&1; (setsid bash stay detached &); env -i setsid bash stay bare & bash stay closed 47<&- &
		(trap '' TERM; bash stay stubborn) & bash stay frozen & bash stay last; touch went-on`)
	other := startTask(t, `bash stay last`)
	left := k.pids("shell", "detached", "bare", "closed", "stubborn", "frozen", "last")
	reader := k.spawn([]string{"SUREHAND_TASK_ID=" + k.id + "2", "NOTE=SUREHAND_TASK_ID=" + k.id}, "bash", "-c",
		`cd "$1"; exec 47< state/running-*; . stay reader`, "SUREHAND_TASK_ID="+k.id, k.dir)
	bystanders := append(other.pids("worker", "last"), k.pids("reader")[0], reader.Process.Pid)
	_ = syscall.Kill(left[5], syscall.SIGSTOP)
	k.crash()
	k.need(true, left...)

	if stopped, err := k.stop(t.Context()); err != nil || stopped < len(left) {
		t.Errorf("stopped %d of %d: %v", stopped, len(left), err)
	}
	k.need(false, left...)
	k.need(true, bystanders...)
	if _, err := os.Stat(filepath.Join(k.dir, "went-on")); err == nil {
		t.Error("the script went on to its next command")
	}
	if stopped, err := k.stop(t.Context()); err != nil || stopped != 0 {
		t.Errorf("a second call stopped %d: %v", stopped, err)
	}
}

func TestTakingOverALiveLeg(t *testing.T) {
	t.Parallel()
	for _, frozen := range []bool{false, true} {
		// Only the worker can still know the unmarked one for its own.
		k := startTask(t, `(env -i setsid bash stay unmarked 47<&- &); bash stay last`)
		left := k.pids("worker", "shell", "unmarked", "last")
		if frozen {
			_ = k.supervisor.Process.Signal(syscall.SIGSTOP)
			_ = syscall.Kill(left[0], syscall.SIGSTOP)
		}
		if _, err := k.stop(t.Context()); err != nil {
			t.Error(err)
		}
		k.need(false, left...)
		k.need(true, k.supervisor.Process.Pid)
		_ = k.supervisor.Process.Signal(syscall.SIGCONT)
		if got := k.read("ended"); !strings.Contains(got, "the worker stopped answering") {
			t.Errorf("the old supervisor saw %q", got)
		}
	}
}

func TestLeftoversThatKeepForking(t *testing.T) {
	t.Parallel()
	k := startTask(t, `trap '' TERM; for i in {1..300}; do env -i setsid sleep 600 & echo $! >> all; sleep 0.02; done`)
	k.read("all")
	k.crash()
	if _, err := k.stop(t.Context()); err != nil {
		t.Error(err)
	}
	for field := range strings.FieldsSeq(k.read("all")) {
		pid, _ := strconv.Atoi(field)
		k.need(false, pid)
	}
}

func TestTheCallerAndItsAncestorsAreSpared(t *testing.T) {
	t.Parallel()
	self, _ := os.Executable()
	k := startTask(t, `bash stay last & until [ -s last ]; do sleep 0.01; done; '`+self+`' stop $SUREHAND_TASK_ID state > count; cp count said`)
	if got := k.read("said"); got != "1 <nil>" {
		t.Errorf("got %q", got)
	}
	k.need(false, k.pids("last")...)
	k.need(true, k.pids("worker")...)
}

func TestWhatIsStillRunningIsNamed(t *testing.T) {
	t.Parallel()
	k := startTask(t, `. stay last`)
	last := k.read("last")
	k.crash()
	over, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := k.stop(over); err == nil || !strings.Contains(err.Error(), "`kill -9 "+last+"`") {
		t.Errorf("got %v", err)
	}
	if _, err := k.stop(t.Context()); err != nil {
		t.Fatal(err)
	}
	// An exclusive holder is not taken for a wearer, so it is as unseen as another user's process.
	k.spawn(nil, "bash", "-c", `cd "$0"; exec 9< state/running-*; flock 9; . stay unseen`, k.dir)
	unseen := k.pids("unseen")
	if _, err := k.stop(over); err == nil || !strings.Contains(err.Error(), "lsof") {
		t.Errorf("got %v", err)
	}
	k.need(true, unseen...)
}

func TestNothingWasEverStarted(t *testing.T) {
	t.Parallel()
	if stopped, err := StopLeftovers(t.Context(), rand.Text(), filepath.Join(t.TempDir(), "none")); stopped != 0 || err != nil {
		t.Errorf("stopped %d: %v", stopped, err)
	}
	if _, err := StopLeftovers(t.Context(), "", t.TempDir()); err == nil {
		t.Error("no task was accepted")
	}
}
