package publish

import (
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows/internal/record"
)

// keepCriteria adds their results if they ran on the tree that was delivered.
func (p *publication) keepCriteria(delivered plumbing.Hash) {
	if plan := p.work.Result.Plan; plan != nil && plan.Tree == delivered.String() {
		p.report.Plan = result.Accept(plan)
	}
}

// notBegun reports whether the leg stopped at intake or at the plan.
func notBegun(task *record.Record) bool {
	return task.Leg().Declined || task.Needs.OnlyQuestionsWait() || task.Needs.PlanWaits()
}

// blocked counts a missing review too, or a reviewer's silence would clear the findings of the round before.
func blocked(review *result.Review) bool {
	return review != nil && (review.Skipped != "" || slices.ContainsFunc(review.Open, func(finding result.Finding) bool { return finding.Blocking }))
}
