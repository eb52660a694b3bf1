package laptop

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows/internal/git/gitremote"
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
