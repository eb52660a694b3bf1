package bot

import (
	"context"
	"time"

	"github.com/riverqueue/river"

	"github.com/surehand-dev/surehand/bot/internal/store"
)

type pruneJob struct{}

func (pruneJob) Kind() string { return "prune_v1" }

// withPruning has the leading replica prune the store when it is elected, and then every hour.
func withPruning(config river.Config, database *store.Store) river.Config {
	river.AddWorker(config.Workers, river.WorkFunc(func(ctx context.Context, _ *river.Job[pruneJob]) error {
		return database.Prune(ctx, time.Now().Add(-store.Retention))
	}))
	config.PeriodicJobs = append(config.PeriodicJobs, river.NewPeriodicJob(river.PeriodicInterval(time.Hour),
		func() (river.JobArgs, *river.InsertOpts) { return pruneJob{}, &river.InsertOpts{MaxAttempts: 3} },
		&river.PeriodicJobOpts{RunOnStart: true}))
	return config
}
