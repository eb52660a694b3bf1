package leg

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/surehand-dev/surehand/runner/internal/agent/stage"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/result"
)

// A plan's cost is estimated from steps of this many tokens.
const (
	stepInput  = 10_000
	stepOutput = 1000
)

// plan returns nil once there is a plan that may be followed, or if the preset makes none.
func (l *Leg) plan(ctx context.Context, request string) error {
	j := l.Journal
	if !l.preset.Plan && j.Stages.Guarded == "" || j.Stages.Briefed {
		return nil
	}
	if j.Stages.Plan == nil {
		lessons, ids, err := l.lessons(ctx)
		if err != nil {
			return err
		}
		if l.config.Accept != "" {
			request += "\n\nThis check will run anyway, so it need not be a criterion: " + l.config.Accept
		}
		l.Progress.Stage("Planning, with %s.", l.Pool.For(l.preset.Models.Plan).Current().Label())
		var plan *result.Plan
		_, err = l.consult(ctx, "planner", l.preset.Models.Plan, stage.PlanPrompt, request+lessons, func(message string) (err error) {
			plan, err = stage.ReadPlan(message)
			return err
		})
		if err != nil {
			return stageFailed(err)
		}
		plan.Lessons = ids
		j.Advance(func(s *journal.Stages) { s.Plan = plan })
	}
	plan := j.Stages.Plan
	why := cmp.Or(j.Stages.Guarded, l.reasonToApprove(plan))
	if why == "" {
		return nil
	}
	j.Advance(func(s *journal.Stages) { s.Guarded = why })
	approved, err := l.approved(ctx, j.Spec.Text+stage.PlanText(plan), journal.PlanAction+plan.Goal, why)
	if err == nil && !approved {
		return cannot("The plan was denied, so no work was done on it. Ask again, and say what should be different.")
	}
	return err
}

func (l *Leg) reasonToApprove(plan *result.Plan) string {
	if limit := l.preset.ApproveAboveRisk; limit != "" && slices.Index(stage.Risks, plan.Risk) > slices.Index(stage.Risks, limit) {
		return "the model rates its risk as " + plan.Risk
	}
	limit, worker := l.preset.ApproveAboveUSD, l.workPool().Current()
	estimate := float64(plan.Steps) * worker.Quote(stepInput, stepOutput).USD
	switch {
	case limit == 0 || worker.Basis == model.Free:
	case worker.Unlisted():
		return "its cost cannot be estimated, since " + worker.Name() + " has no known price"
	case estimate > limit:
		return fmt.Sprintf("its %d steps would cost about $%.2f, which is above $%g", plan.Steps, estimate, limit)
	}
	return ""
}

func (l *Leg) planAdvice() string {
	if l.Journal.Stages.Plan == nil {
		return ""
	}
	return "\n\nA planner has made this plan. Surehand will run its criteria when you finish. Where it is at odds with the request, " +
		"the request counts: say so.\n" + stage.PlanText(l.Journal.Stages.Plan)
}
