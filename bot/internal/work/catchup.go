package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/surehand-dev/surehand/bot/internal/app"
)

const (
	catchUpQueue    = "catch_up"
	catchUpInterval = 10 * time.Minute
	catchUpTimeout  = 3 * time.Minute
	// catchUpWindow is how long GitHub keeps a delivery. Only the newest maxListed attempts in it are looked at.
	catchUpWindow = 72 * time.Hour
	maxListed     = 10_000
	// maxPerMinute is under the 180 writes that GitHub allows.
	maxPerMinute = 150
	// An event is asked for at once, and then after redeliveryWait, which doubles: for ten hours in all.
	maxRedeliveries = 8
	redeliveryWait  = 5 * time.Minute
	// A round goes on past a failure, which may be that event's alone. After maxFailedAsks, GitHub is taken to be down.
	maxFailedAsks = 20
)

type catchUpJob struct{}

func (catchUpJob) Kind() string { return "catch_up_v1" }

// periodicCatchUp runs on the leader, so after downtime it runs as soon as a replica is back.
func periodicCatchUp() *river.PeriodicJob {
	unfinished := []rivertype.JobState{rivertype.JobStatePending, rivertype.JobStateScheduled, rivertype.JobStateAvailable, rivertype.JobStateRunning}
	return river.NewPeriodicJob(river.PeriodicInterval(catchUpInterval), func() (river.JobArgs, *river.InsertOpts) {
		return catchUpJob{}, &river.InsertOpts{Queue: catchUpQueue, MaxAttempts: 5, UniqueOpts: river.UniqueOpts{ByState: unfinished}}
	}, &river.PeriodicJobOpts{RunOnStart: true})
}

type catchUpWorker struct {
	river.WorkerDefaults[catchUpJob]
	bot *Bot
}

func (*catchUpWorker) Timeout(*river.Job[catchUpJob]) time.Duration { return catchUpTimeout }

func (w *catchUpWorker) Work(ctx context.Context, _ *river.Job[catchUpJob]) error {
	err := w.bot.catchUp(ctx)
	if until, limited := app.LimitEnd(err); limited {
		return snoozeUntil(until)
	} else if err != nil && !isSnooze(err) {
		w.bot.logger.Warn("missed deliveries could not be asked for", "error", err)
	}
	return err
}

// catchUp keeps no state: GitHub's own list shows what has failed, and how often.
func (b *Bot) catchUp(ctx context.Context) error {
	attempts, err := b.app.Attempts(ctx, time.Now().Add(-catchUpWindow), maxListed)
	if err != nil {
		return err
	}
	asked := 0
	var failures []error
	for _, attempt := range missed(attempts) {
		if has, err := b.store.Has(ctx, attempt.GUID); err != nil {
			return err
		} else if has {
			continue
		}
		if asked == maxPerMinute {
			return river.JobSnooze(time.Minute)
		}
		err := b.app.Redeliver(ctx, attempt.ID)
		if reason, refused := app.Refused(err); refused {
			b.logger.Warn("redelivery refused", "delivery", attempt.GUID, "error", reason)
			continue
		} else if _, limited := app.LimitEnd(err); limited {
			return err
		} else if err != nil {
			failures = append(failures, fmt.Errorf("delivery %s: %w", attempt.GUID, err))
			if len(failures) == maxFailedAsks {
				break
			}
			continue
		}
		asked++
		b.metrics.Redeliveries.Inc()
		b.logger.Info("redelivery asked for", "delivery", attempt.GUID)
	}
	return errors.Join(failures...)
}

// missed takes attempts newest first. It returns the first attempt of each event that is due again, oldest first.
func missed(attempts []app.Attempt) (due []app.Attempt) {
	type history struct {
		redeliveries int
		last         time.Time
		taken        bool
	}
	histories := map[string]history{}
	for _, attempt := range attempts {
		h := cmp.Or(histories[attempt.GUID], history{last: attempt.At})
		h.taken = h.taken || attempt.Taken
		if attempt.Redelivery {
			h.redeliveries++
		}
		histories[attempt.GUID] = h
	}
	for _, attempt := range slices.Backward(attempts) {
		h := histories[attempt.GUID]
		waited := h.redeliveries == 0 || time.Since(h.last) >= doubled(redeliveryWait, h.redeliveries-1, catchUpWindow)
		if !attempt.Redelivery && !h.taken && waited && h.redeliveries < maxRedeliveries && slices.Contains(mayAsk, attempt.Event+" "+attempt.Action) {
			due = append(due, attempt)
			histories[attempt.GUID] = history{taken: true}
		}
	}
	return due
}

// mayAsk lists the kinds of event that can ask for anything.
var mayAsk = []string{"issue_comment created", "pull_request_review_comment created", "pull_request_review submitted", "issues labeled", "workflow_run completed"}
