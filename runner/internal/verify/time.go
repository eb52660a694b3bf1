package verify

import "time"

// CheckTime is what one check may take, with its setup.
func (c *Checker) CheckTime() time.Duration {
	return c.Config.Budget.CheckTime(c.Setup.took+c.BaselineTime(), c.Journal.Baseline.Passed())
}

// BaselineTime is how long the check ran on the base, or 0.
func (c *Checker) BaselineTime() time.Duration {
	if c.Journal.Baseline == nil {
		return 0
	}
	return time.Duration(c.Journal.Baseline.Seconds * float64(time.Second))
}
