package publish

import (
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows/internal/record"
)

// untested returns a copy of the plan without the results of its criteria.
func untested(plan *result.Plan) *result.Plan {
	if plan == nil {
		return nil
	}
	bare := *plan
	bare.Tree, bare.Criteria = "", make([]result.Criterion, len(plan.Criteria))
	for i, c := range plan.Criteria {
		bare.Criteria[i] = result.Criterion{Text: c.Text, Command: c.Command}
	}
	return &bare
}

// keepCriteria puts their results back if they ran on the tree that was delivered.
func (p *publication) keepCriteria(delivered plumbing.Hash) {
	if plan := p.work.Result.Plan; plan != nil && plan.Tree == delivered.String() {
		p.report.Plan = plan
	}
}

// notBegun reports whether the leg stopped at intake or at the plan.
func notBegun(task *record.Record) bool {
	return task.Leg().Declined || task.OnlyQuestionsWait() || task.PlanWaits()
}

// blocked counts a missing review too, or a reviewer's silence would clear the findings of the round before.
func blocked(review *result.Review) bool {
	return review != nil && (review.Skipped != "" || slices.ContainsFunc(review.Open, func(finding result.Finding) bool { return finding.Blocking }))
}
