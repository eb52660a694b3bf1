package laptop

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/surehand-dev/surehand/runner/gitcli"
)

const (
	// renewWait leaves time for the rest of a hook within half a second. A push often takes longer, so it has renewLimit.
	renewWait  = 400 * time.Millisecond
	renewLimit = 20 * time.Second

	askToSave = "this checkout holds task %s, and you have worked since its last save. Commit what should be kept, and run " +
		"`surehand save --done TEXT --next TEXT`, so that anyone can carry on. If you cannot, say so. You will not be asked again."
	leaseWasTaken = "this checkout no longer holds task %s: its lease ran out and was taken, so nothing more can be saved. " +
		"Do not push its branch. Stop working on it, and tell the person, who can run `surehand show %[1]s`."
)

// Moment says what a hook's event means for the leased task.
type Moment struct{ Prompted, Works, Stops, Listens bool }

// TendLease renews the lease of the checkout at root, and returns what its agent should hear. A failure is
// only for the log, and must not delay the agent. With no task leased, it starts no process.
func TendLease(root string, at Moment) (notice string, failure error) {
	gitDir := gitcli.Dir(root)
	if h, err := readNote(gitDir); h.Task == "" || h.Told {
		return "", err
	}
	renewIfDue(root, gitDir)
	err := changeNote(gitDir, func(h *leaseNote) {
		if h.Failure != "" {
			failure, h.Failure = errors.New(h.Failure), ""
		}
		switch {
		case h.Task == "" || h.Told:
		case h.Lost && at.Listens:
			h.Told, notice = true, fmt.Sprintf(leaseWasTaken, h.Task)
		case at.Stops && h.Unsaved && !h.Asked:
			h.Unsaved, h.Asked, notice = false, true, fmt.Sprintf(askToSave, h.Task)
		default:
			h.Unsaved, h.Asked = h.Unsaved || at.Works, h.Asked && !at.Prompted
		}
	})
	if err != nil {
		return "", err // what cannot be noted would be said at every stop, for ever
	}
	return notice, failure
}

// renewIfDue leaves a slow renewal to finish by itself. It notes the try first, so that a dead link costs one wait in each pause.
func renewIfDue(dir, gitDir string) {
	due := false
	err := changeNote(gitDir, func(h *leaseNote) {
		due = h.Task != "" && !h.Lost && time.Since(h.Tried).Abs() >= h.Pause
		if due {
			h.Tried = time.Now()
		}
	})
	if err != nil || !due {
		return
	}
	self, _ := os.Executable() // without it, Run fails
	cmd := exec.Command(self, "session", "renew", "--now")
	cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Setsid: true}
	done := make(chan error, 1)
	go func() { done <- cmd.Run() }()
	select {
	case <-done:
	case <-time.After(renewWait):
	}
}
