// Package laptop leases a task to a person's checkout, and hands it back.
package laptop

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows/internal/git/gitremote"
	"github.com/surehand-dev/surehand/workflows/internal/record"
)

var (
	errNoLease   = errors.New("this checkout holds no task; take one with `surehand continue TASK`, or start one with `surehand open`")
	errLeaseLost = errors.New("this checkout no longer holds the lease")
)

// laptop is a person's checkout, to which at most one task is leased.
type laptop struct {
	git    gitremote.Checkout
	gitDir string
	note   leaseNote
}

func openLaptop(ctx context.Context, git gitremote.Checkout) (*laptop, error) {
	dir, err := git.Git(ctx, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return nil, fmt.Errorf("%w; run this in a clone of the repository", err)
	}
	l := &laptop{git: git, gitDir: dir}
	l.note, err = readNote(dir)
	return l, err
}

// write changes the record of the leased task and renews the lease. With commits, the same push moves the branch, so
// that a holder who has lost the record cannot move that either.
func (l *laptop) write(ctx context.Context, verb string, commits bool, change func(*record.Record) error) (*record.Record, error) {
	if l.note.Task == "" {
		return nil, errNoLease
	}
	task, err := record.Update(ctx, l.git, l.note.Task, func(task *record.Record) (*record.Record, error) {
		if task == nil || !task.Leg().LeasedTo(l.note.Holder) {
			return nil, fmt.Errorf("%w on task %s, so nothing was written; see `surehand show %[2]s`, and take it back with `surehand continue %[2]s`", errLeaseLost, l.note.Task)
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
		return task, l.amend(func(h *leaseNote) { *h = leaseNote{} })
	}
	return task, l.amend(func(h *leaseNote) { h.Tried, h.Unsaved = time.Now(), h.Unsaved && !commits })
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

// Commands pass a task between checkouts and the Action.
func Commands() []kong.Option {
	return []kong.Option{
		kong.DynamicCommand("open", "Start a task that can pass between laptops and the Action.", "", &openCommand{}),
		kong.DynamicCommand("continue", "Take a task's lease, check out its branch and print its baton.", "", &continueCommand{}),
		kong.DynamicCommand("save", "Push the held task's commits and baton, and renew the lease.", "", &saveCommand{verb: "Save"}),
		kong.DynamicCommand("offer", "Save, and hand the unfinished task on.", "", &saveCommand{verb: "Offer", ending: result.Paused}),
		kong.DynamicCommand("end", "Save, and close this leg as finished.", "", &saveCommand{verb: "End", ending: result.Clean}),
		kong.DynamicCommand("session", "Report on an agent's session.", "", &sessionCommand{}),
	}
}
