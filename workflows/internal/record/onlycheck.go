package record

import (
	"cmp"
	"fmt"

	"github.com/surehand-dev/surehand/runner/result"
)

// OnlyCheck makes next a leg that asks no model, if the agent has finished and only a verdict on the branch is missing.
func (r *Record) OnlyCheck(next *Leg) {
	switch last := r.Leg(); {
	case last.Ended == result.Clean && (last.Rebased && last.Delivered || last.Checks != 0 && !last.Failed):
		next.Checks = last.Number
	case last.Ended != result.Clean:
		next.Checks = last.Checks
	}
	if next.Checks != 0 {
		next.Base, next.From = cmp.Or(next.Parent, next.Base), 0
		next.Remark = fmt.Sprintf("The work of leg %d was joined with newer commits. This leg only runs the check on the two together, and asks no model.", r.Legs.Author(next).Number)
	}
}

// Author returns the leg that did the work which this one reports.
func (l Legs) Author(leg *Leg) *Leg {
	for leg.Checks != 0 {
		leg = &l[leg.Checks-1]
	}
	return leg
}
