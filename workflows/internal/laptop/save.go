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
	"github.com/surehand-dev/surehand/workflows/internal/repo"
)

// saveCommand stores the baton and the branch's commits, and with an ending closes the leg.
// Its flags replace the baton's fields that are given, and leave the others.
type saveCommand struct {
	verb   string
	ending result.Ending

	Goal     *string `help:"What the task is for." placeholder:"TEXT"`
	Done     *string `help:"What has been done." placeholder:"TEXT"`
	Next     *string `help:"What to do next." placeholder:"TEXT"`
	DeadEnds *string `help:"What was tried, and failed." placeholder:"TEXT"`
}

func (c *saveCommand) apply(task *record.Record) error {
	task.Leg().Ended = c.ending
	baton := *cmp.Or(task.Memory.Baton, &result.Baton{})
	for field, given := range map[*string]*string{&baton.Goal: c.Goal, &baton.Done: c.Done, &baton.Next: c.Next, &baton.DeadEnds: c.DeadEnds} {
		if given != nil {
			*field = strings.TrimSpace(repo.PlainText([]byte(*given)))
		}
	}
	if err := baton.Check(); err != nil {
		return fmt.Errorf("nothing was saved: the baton's %w", err)
	}
	task.Memory.Baton = &baton
	return nil
}

func (c *saveCommand) Run(ctx context.Context, stdout io.Writer) error {
	l, err := openLaptop(ctx, gitremote.Checkout{})
	if err != nil {
		return err
	}
	task, err := l.write(ctx, c.verb, true, c.apply)
	if err == nil {
		l.printSaved(ctx, stdout, task)
	}
	return err
}
