package workflows

import (
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/surehand-dev/surehand/runner/result"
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

// declined reports whether the leg ended on intake's refusal. The verdict stays in the results of legs that overrule it.
func declined(r *result.Result) bool {
	return r.Ended == result.Other && r.Intake != nil && r.Intake.Verdict == "decline" && len(r.Changed) == 0
}

// notBegun reports whether the leg stopped at intake or at the plan.
func (p *publication) notBegun() bool {
	return p.task.Leg().Declined || p.task.OnlyQuestionsWait() || p.task.PlanWaits()
}

// blocked counts a missing review too, or a reviewer's silence would clear the findings of the round before.
func blocked(review *result.Review) bool {
	return review != nil && (review.Skipped != "" || slices.ContainsFunc(review.Open, func(finding result.Finding) bool { return finding.Blocking }))
}
