package workflows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows/internal/gitremote"
	"github.com/surehand-dev/surehand/workflows/internal/record"
)

// batonFlags replace the fields that are given, and leave the others.
type batonFlags struct {
	Goal     *string `help:"What the task is for." placeholder:"TEXT"`
	Done     *string `help:"What has been done." placeholder:"TEXT"`
	Next     *string `help:"What to do next." placeholder:"TEXT"`
	DeadEnds *string `help:"What was tried, and failed." placeholder:"TEXT"`
}

func (f batonFlags) apply(task *record.Record) error {
	baton := *cmp.Or(task.Memory.Baton, &result.Baton{})
	for field, given := range map[*string]*string{&baton.Goal: f.Goal, &baton.Done: f.Done, &baton.Next: f.Next, &baton.DeadEnds: f.DeadEnds} {
		if given != nil {
			*field = strings.TrimSpace(strings.ReplaceAll(strings.TrimPrefix(*given, "\uFEFF"), "\r\n", "\n"))
		}
	}
	if err := baton.Check(); err != nil {
		return fmt.Errorf("nothing was saved: the baton's %w", err)
	}
	task.Memory.Baton = &baton
	return nil
}

// save stores the baton and the branch's commits, and with an ending closes the leg.
func (f batonFlags) save(ctx context.Context, stdout io.Writer, verb string, ending result.Ending) error {
	l, err := openLaptop(ctx, gitremote.Checkout{})
	if err != nil {
		return err
	}
	task, err := l.write(ctx, verb, true, func(task *record.Record) error {
		task.Leg().Ended = ending
		return f.apply(task)
	})
	if err == nil {
		l.printSaved(ctx, stdout, task)
	}
	return err
}

type (
	saveCommand  struct{ batonFlags }
	offerCommand struct{ batonFlags }
	endCommand   struct{ batonFlags }
)

func (c *saveCommand) Run(ctx context.Context, stdout io.Writer) error {
	return c.save(ctx, stdout, "Save", "")
}

func (c *offerCommand) Run(ctx context.Context, stdout io.Writer) error {
	return c.save(ctx, stdout, "Offer", result.Paused)
}

func (c *endCommand) Run(ctx context.Context, stdout io.Writer) error {
	return c.save(ctx, stdout, "End", result.Clean)
}

type sessionCommand struct {
	End   sessionEndCommand `cmd:"" help:"Close this checkout's leg, and say how the agent's session ended."`
	Renew renewCommand      `cmd:"" hidden:"" help:"Renew the lease, or give up quietly."`
}

type sessionEndCommand struct {
	Reason string `required:"" placeholder:"REASON" help:"clean, limit, crash, killed or other."`
}

// Run succeeds when there is nothing to close, because a script calls it after every session.
func (c *sessionEndCommand) Run(ctx context.Context, stdout io.Writer) error {
	ending := result.Ending(strings.ToLower(strings.TrimSpace(c.Reason)))
	switch ending {
	case result.Clean, result.Limit, result.Crash, result.Killed, result.Other:
	default:
		return fmt.Errorf("--reason is %.40q; give clean, limit, crash, killed or other", c.Reason)
	}
	l, err := openLaptop(ctx, gitremote.Checkout{})
	if err != nil {
		return err
	}
	if l.hold.Task == "" {
		fmt.Fprintln(stdout, "This checkout holds no task, so there is no leg to close.")
		return nil
	}
	end := func(task *record.Record) error {
		task.Leg().Ended = ending
		return nil
	}
	task, err := l.write(ctx, "End", true, end)
	if errors.Is(err, errLeaseLost) { // said once, or every later session here would fail too
		return errors.Join(err, l.amend(func(h *hold) { *h = hold{} }))
	}
	if unpushed := err; err != nil {
		// Nobody is there to mend the branch, and the task should not wait for the lease to run out.
		if task, err = l.write(ctx, "End", false, end); err == nil {
			return fmt.Errorf("the leg was closed without its latest commits, which stay in this checkout; the first try said: %w", unpushed)
		}
	}
	if err == nil {
		l.printSaved(ctx, stdout, task)
	}
	return err
}
