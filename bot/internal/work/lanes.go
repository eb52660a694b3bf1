package work

import (
	"sync"
	"time"
)

const (
	// laneWidth is how many of a replica's workers one installation can occupy. GitHub allows 100 requests at once.
	laneWidth = 8
	// Jobs that find their lane full come back laneSpacing apart, so that a backlog does not churn through the queue.
	laneSpacing = 20 * time.Millisecond
	maxLaneWait = time.Minute
)

// lanes keep a busy or hanging installation from taking all workers.
type lanes struct {
	mu   sync.Mutex
	open map[int64]*lane
}

type lane struct {
	inside int
	// last is when the job that was last turned away comes back.
	last time.Time
}

// enter must be followed by leave if it succeeds. Otherwise it says how long to stay away.
func (l *lanes) enter(installation int64) (wait time.Duration, entered bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	own := l.open[installation]
	if own == nil {
		own = &lane{}
		l.open[installation] = own
	}
	if own.inside < laneWidth {
		own.inside++
		return 0, true
	}
	wait = min(max(time.Until(own.last), 0)+laneSpacing, maxLaneWait)
	own.last = time.Now().Add(wait)
	return jittered(wait), false
}

func (l *lanes) leave(installation int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	own := l.open[installation]
	own.inside--
	if own.inside == 0 {
		delete(l.open, installation)
	}
}
