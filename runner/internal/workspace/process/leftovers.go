package process

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	// Dismissal tells a worker to stop its command and exit. It shrugs off the usual signals.
	Dismissal = syscall.SIGUSR1
	// dismissalTime lets a worker stop its command, with the descendants that have shed both marks.
	dismissalTime = 3 * time.Second
	stopAllTime   = 15 * time.Second
	lookInterval  = 10 * time.Millisecond
)

// StopAll ends every process that wears the mark, and counts them. It returns no error only once all are gone.
func (m Mark) StopAll(ctx context.Context) (stopped int, err error) {
	ctx, cancel := context.WithTimeout(ctx, stopAllTime)
	defer cancel()
	var began time.Time
	asked := map[identity]bool{}
	// One look can miss a process in the middle of a fork or an exec.
	for emptyLooks := 0; ; time.Sleep(lookInterval) {
		found, sparedHoldLock, err := m.wearers()
		held := false
		if err == nil && len(found) == 0 && !sparedHoldLock {
			held, err = m.lockHeld()
		}
		switch {
		case err != nil:
			return len(asked), err
		case len(found) == 0 && !held:
			emptyLooks++
			if emptyLooks == 2 {
				return len(asked), nil
			}
			continue
		case ctx.Err() != nil:
			return len(asked), m.stillRunning(found)
		}
		emptyLooks = 0
		if len(asked) == 0 {
			began = time.Now()
		}
		// Parents go first: a shell that saw its child die would go on to the next command.
		slices.SortFunc(found, func(a, b living) int { return cmp.Or(cmp.Compare(a.started, b.started), a.pid-b.pid) })
		for _, p := range found {
			request, patience := syscall.SIGTERM, termTime
			if p.worker {
				request, patience = Dismissal, dismissalTime
			}
			if time.Since(began) > patience {
				p.signal(syscall.SIGKILL)
			} else if !asked[p.identity] {
				p.signal(request, syscall.SIGCONT)
			}
			asked[p.identity] = true
		}
	}
}

// signal takes a handle and then looks again, so that it cannot hit a new process that was given the same id.
func (p living) signal(signals ...syscall.Signal) {
	handle, err := os.FindProcess(p.pid)
	if err != nil {
		return
	}
	if now, alive := inspect(p.pid); alive && now.identity == p.identity {
		for _, signal := range signals {
			_ = handle.Signal(signal) // the next look shows whether it worked
		}
	}
	_ = handle.Release()
}

func (m Mark) stillRunning(found []living) error {
	if len(found) == 0 {
		return fmt.Errorf("something that task %s started is still running, and this user cannot see which process it is: "+
			"find it with `sudo lsof %s`, end it, and resume again", m.Task, m.lockPath())
	}
	var pids []string
	for _, p := range found[:min(len(found), 50)] {
		pids = append(pids, strconv.Itoa(p.pid))
	}
	return fmt.Errorf("processes that task %s started are still running: end them with `kill -9 %s`, "+
		"as root if need be, and resume again", m.Task, strings.Join(pids, " "))
}
