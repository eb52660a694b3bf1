package record

import "github.com/surehand-dev/surehand/runner/result"

// Done and Denied are the Standings from which there is nothing to carry on.
const (
	Done   = "done"
	Denied = "the plan was denied"
)

// Standing says in a few words how the latest leg ended.
func (r *Record) Standing() string {
	switch leg := r.Leg(); {
	case leg.PolicyStop:
		return "stopped by its provider"
	case len(r.Needs) > 0:
		return "waiting on you"
	case leg.Denied:
		return Denied
	case leg.Declined:
		return "declined"
	case r.Stopped() && leg.Ended != result.Clean:
		return "stopped"
	case leg.Continues:
		return "going on in a new run"
	case leg.Ended == result.Clean && (!leg.Delivered || leg.Commit != "" && r.PullRequest == nil):
		return "not delivered"
	case leg.Ended == result.Clean && leg.Failed:
		return "the check failed"
	case leg.Ended == result.Clean:
		return Done
	case leg.Ended == result.Paused || leg.Ended == result.Limit:
		return "paused"
	}
	return "ended early"
}

// Unfinished reports whether a resume would have something to do.
func (r *Record) Unfinished() bool {
	standing := r.Standing()
	return !r.Leg().PolicyStop && (standing != Done && standing != Denied || len(r.Inbox.Queue) > 0)
}

// Pending reports whether the task has more to do after its latest leg, unless a person has stopped it.
func (r *Record) Pending() bool {
	return r.Leg().Continues || len(r.Inbox.Queue) > 0 || len(r.Needs) > 0 && !r.Stopped()
}

// Stopped reports whether a person has told the latest leg to stop.
func (r *Record) Stopped() bool { return r.Inbox.StoppedLeg == r.Leg().Number }

// Revivable reports whether the latest leg, once its run has ended, may be followed by one that no person asks for:
// it died or met a provider's limit, nothing waits for an answer, and budget.legs allows another.
func (r *Record) Revivable() bool {
	leg := r.Leg()
	cutShort := leg.Ended == "" || leg.Ended == result.Crash || leg.Ended == result.Killed || leg.Ended == result.Limit && !leg.ResumeAt.IsZero()
	return cutShort && leg.Lease == nil && !leg.Denied && !leg.PolicyStop && len(r.Needs) == 0 && !r.Stopped() && r.Legs.InARow() < r.Config.Budget.Legs
}

// Revivals counts the revived legs since a person last asked for one.
func (l Legs) Revivals() (count int) {
	for _, leg := range l[len(l)-l.InARow():] {
		if leg.Revived {
			count++
		}
	}
	return count
}
