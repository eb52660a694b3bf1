package store

import "time"

const (
	// fairShare is how many of an installation's deliveries in a shareWindow get the first priority, on one replica.
	fairShare   = 100
	shareWindow = time.Minute
	// River starts jobs with a lower number first.
	firstPriority = 1
	laterPriority = 2
)

// shares keeps one installation's flood from queueing ahead of the others. Only the writer of arrivals uses it.
type shares struct {
	since time.Time
	used  map[int64]int
}

// priority counts a new job, and returns its priority.
func (s *shares) priority(installation int64) int {
	if time.Since(s.since) > shareWindow {
		s.since, s.used = time.Now(), map[int64]int{}
	}
	s.used[installation]++
	if s.used[installation] > fairShare {
		return laterPriority
	}
	return firstPriority
}
