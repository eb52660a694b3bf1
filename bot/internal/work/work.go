// Package work carries stored deliveries out, and asks GitHub for those that were missed. Any step may run twice.
package work

import (
	"context"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/surehand-dev/surehand/bot/internal/app"
	"github.com/surehand-dev/surehand/bot/internal/expiring"
	"github.com/surehand-dev/surehand/bot/internal/metrics"
	"github.com/surehand-dev/surehand/bot/internal/settings"
	"github.com/surehand-dev/surehand/bot/internal/store"
)

const (
	// maxWorkers is for one replica. Workers mostly wait for GitHub, and an installation gets only laneWidth of them.
	maxWorkers = 256
	// pollInterval is how late a snoozed job may wake. A new job wakes the workers itself.
	pollInterval = 200 * time.Millisecond
	maxBackOff   = 30 * time.Minute
)

// Bot is one replica's workers.
type Bot struct {
	app      *app.App
	store    *store.Store
	settings settings.Settings
	logger   *slog.Logger
	metrics  *metrics.Metrics
	lanes    lanes
	configs  expiring.Map[configKey, repositoryConfig]
}

// New starts nothing.
func New(github *app.App, s *store.Store, options settings.Settings, logger *slog.Logger, m *metrics.Metrics) *Bot {
	github.CountIn(m.GitHubRequests)
	return &Bot{app: github, store: s, settings: options, logger: logger, metrics: m, lanes: lanes{open: map[int64]*lane{}}}
}

// Config is for the store's Queue.
func (b *Bot) Config() river.Config {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[store.TriggerJob]) error {
		return b.attempt(ctx, job.Args.Delivery, job.Attempt >= job.MaxAttempts)
	}))
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[store.RevivalJob]) error {
		return b.attempt(ctx, job.Args.Delivery, job.Attempt >= job.MaxAttempts)
	}))
	river.AddWorker(workers, &catchUpWorker{bot: b})
	return river.Config{
		Workers:           workers,
		Logger:            b.logger,
		Queues:            map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: maxWorkers}, catchUpQueue: {MaxWorkers: 1, FetchPollInterval: time.Second}},
		PeriodicJobs:      []*river.PeriodicJob{periodicCatchUp()},
		FetchPollInterval: pollInterval,
		RetryPolicy:       doubling{},
	}
}

// doubling spreads River's 25 attempts over about seven hours.
type doubling struct{}

func (doubling) NextRetry(job *rivertype.JobRow) time.Time {
	return time.Now().Add(jittered(doubled(time.Second, job.Attempt-1, maxBackOff)))
}
