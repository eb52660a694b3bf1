//go:build linux

package action_test

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// chaosPatience ends a wait that would never end.
const chaosPatience = time.Minute

// victims are the processes that get SIGKILL.
type victims string

const (
	supervisorOnly victims = ""
	workerOnly     victims = "the worker alone"
	withWorker     victims = "with its worker" // which leaves the command running
	powerCut       victims = "with all that it started"
)

// strike is one SIGKILL: the program's own at a point, or else the test's, some delay after an event.
type strike struct {
	// job is admit or publish. The default is the process that runs the agent.
	job   string
	point string
	event string
	// skip is how many such events pass first.
	skip    int
	delay   time.Duration
	victims victims
	// mayMiss gives the strike one process, and no blame if that ends first.
	mayMiss bool
}

func (s strike) String() string {
	text := fmt.Sprint(s.job, " ", s.point, s.event)
	if s.skip > 0 {
		text += fmt.Sprint(" ", s.skip+1)
	}
	if s.delay > 0 {
		text += fmt.Sprint(" +", s.delay)
	}
	return strings.TrimSpace(text + " " + string(s.victims))
}

// killer runs a task's processes one at a time, and deals its strikes to them in order.
type killer struct {
	t       *testing.T
	pending []strike
	dealt   []strike

	mu      sync.Mutex
	armed   *strike
	process *os.Process
	seen    int
	fired   bool
}

// run reports whether the process was struck. gone waits until all that it started has ended too.
func (k *killer) run(job string, cmd *exec.Cmd) (struck bool, gone func()) {
	var next *strike
	if len(k.pending) > 0 && cmp.Or(k.pending[0].job, "run") == job {
		next = &k.pending[0]
		cmd.Env = append(cmd.Env, "SUREHAND_KILL_AT="+next.point)
	}
	gone = k.start(cmd, next)
	k.kills("start")
	_ = cmd.Wait() // the status is in ProcessState
	k.mu.Lock()
	fired := k.fired
	k.armed = nil
	k.mu.Unlock()

	struck = cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() == syscall.SIGKILL
	switch {
	case struck && (next == nil || next.point == "" && !fired):
		k.t.Fatalf("something else killed the %s process", job)
	case next == nil:
		return false, gone
	case next.victims == workerOnly:
		struck = fired
	}
	if struck {
		k.t.Logf("SIGKILL: %s", next)
		k.dealt = append(k.dealt, *next)
	}
	if struck || next.mayMiss {
		k.pending = k.pending[1:]
	}
	return struck, gone
}

func (k *killer) start(cmd *exec.Cmd, next *strike) (gone func()) {
	// Every descendant inherits the pipe, so it closes when the last of them ends.
	watch, inherited, err := os.Pipe()
	if err != nil {
		k.t.Fatal(err)
	}
	defer inherited.Close()
	k.t.Cleanup(func() { watch.Close() })
	cmd.ExtraFiles = []*os.File{inherited}
	k.mu.Lock()
	defer k.mu.Unlock()
	if err := cmd.Start(); err != nil {
		k.t.Fatal(err)
	}
	k.armed, k.process, k.seen, k.fired = next, cmd.Process, 0, false
	return func() {
		_ = watch.SetReadDeadline(time.Now().Add(chaosPatience))
		if _, err := io.ReadAll(watch); err != nil {
			k.t.Fatalf("something that process %d started is still running: %v", cmd.Process.Pid, err)
		}
	}
}

// kills takes an event, and reports whether it has killed for it there and then.
func (k *killer) kills(event string) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	armed, process := k.armed, k.process
	if armed == nil || armed.event != event {
		return false
	}
	if k.seen++; k.seen != armed.skip+1 {
		return false
	}
	if armed.delay == 0 {
		k.fire()
		return true
	}
	time.AfterFunc(armed.delay, func() {
		k.mu.Lock()
		defer k.mu.Unlock()
		if k.armed != nil && k.process == process {
			k.fire()
		}
	})
	return false
}

// fire freezes the supervisor first and kills it last, so that neither it nor the worker can react to the other's end.
func (k *killer) fire() {
	if k.process.Signal(syscall.SIGSTOP) != nil {
		return
	}
	var doomed []int
	if k.armed.victims != supervisorOnly {
		doomed = descendants(k.process.Pid, k.armed.victims == powerCut)
	}
	for _, pid := range doomed {
		_ = syscall.Kill(pid, syscall.SIGKILL) // it may have ended
	}
	last := syscall.SIGKILL
	if k.armed.victims == workerOnly {
		last = syscall.SIGCONT
	}
	k.fired = k.process.Signal(last) == nil
	if len(doomed) == 0 && k.armed.victims != supervisorOnly && !k.armed.mayMiss {
		k.t.Errorf("%s: there was no worker to kill", k.armed)
	}
}

// descendants lists a process's children, and if deep all later generations, parents first.
func descendants(root int, deep bool) []int {
	children := map[int][]int{}
	stats, _ := filepath.Glob("/proc/[0-9]*/stat") // the pattern is valid
	for _, path := range stats {
		content, _ := os.ReadFile(path) // it may have ended
		stat, state, pid, parent := string(content), "", 0, 0
		if name := strings.LastIndex(stat, ")"); name > 0 {
			if _, err := fmt.Sscan(stat[:strings.Index(stat, "(")]+stat[name+1:], &pid, &state, &parent); err == nil {
				children[parent] = append(children[parent], pid)
			}
		}
	}
	found := slices.Clone(children[root])
	for i := 0; deep && i < len(found); i++ {
		found = append(found, children[found[i]]...)
	}
	return found
}
