package record

import (
	"github.com/surehand-dev/surehand/runner/result"

	"github.com/surehand-dev/surehand/runner/task"
)

// Standing says how the latest leg ended.
func (r *Record) Standing() task.Standing {
	switch leg := r.Leg(); {
	case leg.PolicyStop:
		return task.PolicyStopped
	case len(r.Needs) > 0:
		return task.Waiting
	case leg.Denied:
		return task.Denied
	case leg.Declined:
		return task.Declined
	case r.Stopped() && leg.Ended != result.Clean:
		return task.Stopped
	case leg.Continues:
		return task.Continuing
	case leg.Ended == result.Clean && (!leg.Delivered || leg.Commit != "" && r.PullRequest == nil):
		return task.NotDelivered
	case leg.Ended == result.Clean && leg.Failed:
		return task.CheckFailed
	case leg.Ended == result.Clean && leg.GaveUp:
		return task.NotFinished
	case leg.Ended == result.Clean:
		return task.Done
	case leg.Ended == result.Paused || leg.Ended == result.Limit:
		return task.Paused
	}
	return task.EndedEarly
}

// Unfinished reports whether a resume would have something to do.
func (r *Record) Unfinished() bool {
	return !r.Leg().PolicyStop && (!r.Standing().Final() || len(r.Inbox.Queue) > 0)
}

// Done reports whether the latest leg's work has been finished and delivered.
func (r *Record) Done() bool { return r.Standing() == task.Done }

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
