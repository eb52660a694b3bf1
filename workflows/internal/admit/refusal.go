package admit

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows/internal/record"
	"github.com/surehand-dev/surehand/workflows/internal/status"
)

// drop deals with a leg that could not be started. The person is told by a reply if this run is their comment's, and
// otherwise in the status comment. A request that can never run, or whose refusal they are about to read, is removed.
func (a *admission) drop(ctx context.Context, task *record.Record, due *record.Ask, why error) error {
	removed := due != nil && (due.Key == a.ask.Key || errors.As(why, new(unfit)) || errors.As(why, new(stranger)))
	if removed {
		task.Inbox.Queue = task.Inbox.Queue[1:]
	}
	if err := task.Save(ctx, a.repo.Git, "Turn a request away"); err != nil {
		return err
	}
	if removed && due.Key != a.ask.Key && task.Due() != nil {
		notice := status.Paragraphs("**Surehand dropped a kept request.**", result.Quote(status.AskText(*due, 300)+"\n"+why.Error(), status.MaxQuoteBytes))
		_, err := a.repo.API.PostOnce(ctx, task.Status.Number, "surehand refused "+due.Key, task.Legs[0].Started, notice)
		return cmp.Or(err, errPassedOver)
	}
	if a.event != nil {
		return why
	}
	return errors.Join(why, status.ShowRefusal(ctx, a.repo, task, why))
}

// turnAway keeps what was found out on the way, so that the record shows what the task waits for.
func (a *admission) turnAway(ctx context.Context, task *record.Record, why error) error {
	return cmp.Or(task.Save(ctx, a.repo.Git, fmt.Sprintf("End leg %d", len(task.Legs))), why)
}

// errPassedOver means that a kept request was dropped, and that the one behind it is due.
var errPassedOver = errors.New("a kept request was dropped")
