package leg

import (
	"context"
	"slices"

	"github.com/surehand-dev/surehand/runner/internal/journal"
	"github.com/surehand-dev/surehand/runner/result"
)

// prove holds the agent's finished work to the check, the plan and the reviewers, in that order, as far as the preset
// asks. It returns what sends the agent back.
func (l *Leg) prove(ctx context.Context) (string, error) {
	stages := &l.Journal.Stages
	l.noteDecision()
	if stages.Plan == nil && !stages.Racing && l.reviewers() == 0 && l.preset.Repairs == 0 {
		return "", nil
	}
	check, err := l.checkChange(ctx)
	if err != nil {
		return "", err
	}
	if err := l.judgeAttempt(check); err != nil || !l.change.publishable() {
		return "", err
	}
	if check != nil && !check.Passed() {
		return l.sendBack("The check failed", "The check failed on your work. Its output ends:\n"+tail(check.Output)), nil
	}
	if err := l.testCriteria(ctx); err != nil {
		return "", err
	}
	if unmet := l.unmetCriteria(); unmet != "" {
		return l.sendBack("A criterion is not met", "These criteria of the plan are not met. Meet them, or say why one is wrong."+unmet), nil
	}
	return l.review(ctx)
}

// sendBack returns "" once the repairs are used up.
func (l *Leg) sendBack(why, message string) string {
	j := l.Journal
	if j.Stages.Repairs >= l.preset.Repairs {
		return ""
	}
	j.Advance(func(s *journal.Stages) { s.Repairs++ })
	l.Progress.Stage("%s, so the agent is sent back (repair %d of %d).", why, j.Stages.Repairs, l.preset.Repairs)
	return message
}

// accountStages reports the criteria and the review only for the change that they saw.
func (l *Leg) accountStages(r *result.Result) {
	stages, digest := l.Journal.Stages, "none"
	if r.Ended != result.Killed && l.change != nil && l.change.publishable() {
		digest = l.change.digest()
	}
	if r.Plan != nil && stages.Tested != digest {
		plan := *r.Plan
		plan.Tree, plan.Criteria = "", slices.Clone(plan.Criteria)
		for i := range plan.Criteria {
			plan.Criteria[i].Met, plan.Criteria[i].Output = nil, ""
		}
		r.Plan = &plan
	}
	if stages.Reviewed == digest || l.reviewers() == 0 && r.Review == nil || len(r.Changed) == 0 {
		return
	}
	review := result.Review{}
	if r.Review != nil {
		review = *r.Review
	}
	switch r.Review = &review; {
	case l.reviewers() == 0:
		review.Skipped = "it has changed since the last round, and the preset now has no reviewer."
	case len(r.Refused) > 0:
		review.Skipped = "it was refused."
	case r.Outcome == result.Fail:
		review.Skipped = "the check failed."
	case stages.Tested == digest && l.unmetCriteria() != "":
		review.Skipped = "a criterion of the plan is not met."
	default:
		review.Skipped = "the run ended first."
	}
}
