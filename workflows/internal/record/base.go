package record

import "slices"

// OnTrustedBase reports whether no agent of the Action's has had a say in the latest leg's base. What reached the
// branch in any other way, as from a laptop, was pushed by someone who may write to the repository.
func (r *Record) OnTrustedBase() bool {
	earlier := r.Legs[:len(r.Legs)-1]
	relayed := slices.ContainsFunc(earlier, func(leg Leg) bool { return leg.Lease != nil })
	mayHavePushed := func(leg Leg) bool {
		// A laptop can take over from a run that pushed, and died before it could record that.
		return leg.Lease == nil && (leg.Commit != "" && leg.Commit != leg.Parent || relayed && !leg.Accounted())
	}
	return r.Leg().Base == r.Base || (r.Adopted || relayed) && !slices.ContainsFunc(earlier, mayHavePushed)
}

// GrowsFrom is the newest commit of the base branch that Surehand has brought into the task's.
func (r *Record) GrowsFrom() string {
	for _, leg := range slices.Backward(r.Legs) {
		if leg.Onto != "" {
			return leg.Onto
		}
		if leg.Request != nil && leg.Request.Merge != nil {
			return leg.Request.Merge.Theirs
		}
	}
	return r.Base
}
