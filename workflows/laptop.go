package workflows

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows/internal/gitremote"
	"github.com/surehand-dev/surehand/workflows/internal/record"
)

const holdSchema = "hold/v1"

var (
	errNoHold    = errors.New("this checkout holds no task; take one with `surehand continue TASK`, or start one with `surehand open`")
	errLeaseLost = errors.New("this checkout no longer holds the lease")
)

// laptop is a person's checkout, which holds at most one task.
type laptop struct {
	git      gitremote.Checkout
	holdPath string
	hold     hold
}

// hold is the checkout's note of its lease. Only the record says whether that still stands.
type hold struct {
	Schema string `json:"schema"`
	Task   string `json:"task"`
	Holder string `json:"holder"`
	// RenewAfter spares the server a push for every tool call.
	RenewAfter time.Time `json:"renew_after"`
}

func openLaptop(ctx context.Context, git gitremote.Checkout) (*laptop, error) {
	dir, err := git.Git(ctx, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return nil, fmt.Errorf("%w; run this in a clone of the repository", err)
	}
	l := &laptop{git: git, holdPath: filepath.Join(dir, "surehand-hold.json")}
	data, err := os.ReadFile(l.holdPath)
	if errors.Is(err, fs.ErrNotExist) {
		return l, nil
	} else if err != nil {
		return nil, err
	}
	if json.Unmarshal(data, &l.hold) != nil || l.hold.Schema != holdSchema || !isTaskID(l.hold.Task) {
		return nil, fmt.Errorf("%s is damaged, or from a newer Surehand; delete it, and continue the task once its lease has run out", l.holdPath)
	}
	return l, nil
}

// note replaces the file in one step, since a hook may read it at any time.
func (l *laptop) note(task *record.Record) error {
	lease := task.Leg().Lease
	l.hold = hold{holdSchema, task.ID, lease.Holder, time.Now().Add(min(lease.Length()/10, time.Minute))}
	data, err := json.Marshal(l.hold)
	if err != nil {
		return err
	}
	draft := fmt.Sprint(l.holdPath, ".", os.Getpid())
	if err := os.WriteFile(draft, data, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, l.holdPath)
}

// write changes the record of the held task and renews the lease. With commits, the same push moves the branch, so
// that a holder who has lost the record cannot move that either.
func (l *laptop) write(ctx context.Context, verb string, commits bool, change func(*record.Record) error) (*record.Record, error) {
	if l.hold.Task == "" {
		return nil, errNoHold
	}
	task, err := record.Update(ctx, l.git, l.hold.Task, func(task *record.Record) (*record.Record, error) {
		if task == nil || !task.LeasedTo(l.hold.Holder) {
			return nil, fmt.Errorf("%w on task %s, so nothing was written; see `surehand show %[2]s`, and take it back with `surehand continue %[2]s`", errLeaseLost, l.hold.Task)
		}
		if err := change(task); err != nil {
			return nil, err
		}
		git, leg := l.git, task.Leg()
		if commits {
			tip, err := git.Git(ctx, "rev-parse", "--verify", gitremote.BranchRef(task.Branch))
			if err != nil {
				return nil, fmt.Errorf("the branch %q is not in this checkout; get it back with `surehand continue %s`", task.Branch, task.ID)
			}
			if tip != leg.Tip() && tip != leg.Base {
				git.Branch, git.Tip, leg.Commit = task.Branch, tip, tip
				if err := l.rememberPushed(ctx, task); err != nil {
					return nil, err
				}
			}
		}
		leg.Lease.Renew()
		err := task.Save(ctx, git, fmt.Sprintf("%s leg %d", verb, leg.Number))
		if rejection := new(*gitremote.Rejection); errors.As(err, rejection) && git.Branch != "" {
			err = fmt.Errorf("nothing was saved: %w; if someone else has pushed, run `git pull origin %s` and try again", err, task.Branch)
		}
		return task, err
	})
	switch {
	case err != nil:
		return nil, err
	case task.Leg().Ended != "":
		return task, os.Remove(l.holdPath)
	}
	return task, l.note(task)
}

// rememberPushed lets the controls of the Action's next leg see what this one has changed.
func (l *laptop) rememberPushed(ctx context.Context, task *record.Record) error {
	leg := task.Leg()
	paths, err := l.git.Git(ctx, "diff-tree", "-r", "-z", "--name-only", "--end-of-options", leg.Base, leg.Commit)
	var files []result.File
	for path := range strings.FieldsFuncSeq(paths, func(r rune) bool { return r == 0 }) {
		files = append(files, result.File{Path: path})
	}
	task.RememberPushed(files)
	return err
}
