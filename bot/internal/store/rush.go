package store

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river/rivertype"
)

const (
	// A rush is over 250 deliveries a second. During one, a replica starts 100 jobs a second.
	rushWindow   = 100 * time.Millisecond
	rushArrivals = 25
	rushPace     = 10 * time.Millisecond
)

// rush makes jobs give way to a flood of deliveries: a job can wait, but GitHub does not send a delivery twice.
type rush struct {
	// Only the writer of arrivals uses since and arrivals.
	since    time.Time
	arrivals int
	ends     atomic.Pointer[time.Time]
	turn     chan struct{}
}

func (r *rush) note(arrivals int) {
	if time.Since(r.since) > rushWindow {
		r.since, r.arrivals = time.Now(), 0
	}
	r.arrivals += arrivals
	if r.arrivals > rushArrivals {
		r.ends.Store(new(time.Now().Add(2 * rushWindow)))
	}
}

func (r *rush) isOn() bool {
	ends := r.ends.Load()
	return ends != nil && time.Now().Before(*ends)
}

// giveWay is River middleware. It delays a job for at most rushPace for each other worker.
func (r *rush) giveWay(ctx context.Context, _ *rivertype.JobRow, work func(context.Context) error) error {
	if r.isOn() {
		r.turn <- struct{}{}
		if r.isOn() {
			time.Sleep(rushPace)
		}
		<-r.turn
	}
	return work(ctx)
}
