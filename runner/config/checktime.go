package config

import (
	"cmp"
	"time"
)

// Unless budget.check_minutes is set, a check's time follows from the baseline's, within these minutes.
const (
	// ShortestCheckMinutes is for a check that has been seen to pass quickly.
	ShortestCheckMinutes = 10
	// unmeasuredCheckMinutes leaves room to compile a project from nothing.
	unmeasuredCheckMinutes = 30
	LongestCheckMinutes    = 90
	checkGrowth            = 3
)

// CheckTime is what one check may take, with any setup that it needs. measured is what both took on the base.
// A check that did not pass there may have stopped early, so it shows only the least that is needed.
func (b Budget) CheckTime(measured time.Duration, passed bool) time.Duration {
	least := float64(unmeasuredCheckMinutes)
	if passed {
		least = ShortestCheckMinutes
	}
	minutes := cmp.Or(b.CheckMinutes, min(max(checkGrowth*measured.Minutes(), least), LongestCheckMinutes))
	return time.Duration(minutes * float64(time.Minute))
}

// HunkTime is how long hunks may be taken out of a change that has passed. Zero turns that off.
func (b Budget) HunkTime() time.Duration {
	return time.Duration(*cmp.Or(b.HunkMinutes, new(2.0)) * float64(time.Minute))
}
