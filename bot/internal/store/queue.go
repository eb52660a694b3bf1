package store

import (
	"database/sql"
	"time"

	"github.com/riverqueue/river"
)

const (
	// JobTimeout bounds one attempt at a job.
	JobTimeout = 20 * time.Second
	// RescueAfter is when a job of a dead replica counts as lost. River's leader looks for those every 30 seconds.
	RescueAfter = 25 * time.Second
	// StopTimeout is how long running jobs may go on once the queue is told to stop.
	StopTimeout = 5 * time.Second
)

// TriggerJob asks for a delivery with a Trigger to be passed on. It is in River's default queue.
type TriggerJob struct {
	Delivery string `json:"delivery"`
}

// Kind is the job's stored name.
func (TriggerJob) Kind() string { return "summons_v1" }

// RevivalJob asks for a delivery with a Run to be looked into. It is in River's default queue.
type RevivalJob struct {
	Delivery string `json:"delivery"`
}

// Kind is the job's stored name.
func (RevivalJob) Kind() string { return "revival_v1" }

func (d *Delivery) job() river.JobArgs {
	if d.Run != nil {
		return RevivalJob{d.ID}
	}
	return TriggerJob{d.ID}
}

// Queue returns a client, not yet started, that works the jobs. It sets the config's timing.
func (s *Store) Queue(config river.Config) (*river.Client[*sql.Tx], error) {
	config.JobTimeout, config.RescueStuckJobsAfter, config.SoftStopTimeout = JobTimeout, RescueAfter, StopTimeout
	config.FetchCooldown = 20 * time.Millisecond
	config.Middleware = append(config.Middleware, river.WorkerMiddlewareFunc(s.rush.giveWay))
	return river.NewClient(s.driver, &config)
}
