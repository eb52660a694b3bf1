package work

import (
	"math/rand/v2"
	"time"

	"github.com/riverqueue/river"
)

func doubled(first time.Duration, times int, limit time.Duration) time.Duration {
	for ; times > 0 && first < limit; times-- {
		first *= 2
	}
	return min(first, limit)
}

// jittered adds up to a tenth, so that jobs which failed together do not come back together.
func jittered(wait time.Duration) time.Duration { return wait + rand.N(wait/10+1) }

// snoozeUntil frees the worker, and uses up no attempt.
func snoozeUntil(end time.Time) error { return river.JobSnooze(max(time.Until(end), 0)) }
