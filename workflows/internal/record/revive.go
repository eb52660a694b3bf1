package record

import "github.com/surehand-dev/surehand/runner/result"

// Revivable reports whether the latest leg, once its run has ended, may be followed by one that no person asks for:
// it died or met a provider's limit, nothing waits for an answer, and budget.legs allows another.
func (r *Record) Revivable() bool {
	leg := r.Leg()
	cutShort := leg.Ended == "" || leg.Ended == result.Crash || leg.Ended == result.Killed || leg.Ended == result.Limit && !leg.ResumeAt.IsZero()
	return cutShort && leg.Lease == nil && !leg.Denied && len(r.Needs) == 0 && !r.Stopped() && r.InARow() < r.Config.Budget.Legs
}

// Revivals counts the revived legs since a person last asked for one.
func (r *Record) Revivals() (count int) {
	for _, leg := range r.Legs[len(r.Legs)-r.InARow():] {
		if leg.Revived {
			count++
		}
	}
	return count
}
