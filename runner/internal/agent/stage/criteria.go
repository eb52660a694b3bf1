package stage

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/internal/agent/tools"
	"github.com/surehand-dev/surehand/runner/internal/gate"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/internal/verify"
	"github.com/surehand-dev/surehand/runner/internal/workspace"
	"github.com/surehand-dev/surehand/runner/result"
)

// criteriaStage runs the plan's commands on the change.
type criteriaStage struct{ *base }

func (st criteriaStage) finished() bool { return st.Journal.Stages.Plan != nil }

func (st criteriaStage) judge(ctx context.Context) (bool, string, error) {
	if err := st.conclude(ctx); err != nil {
		return false, "", err
	}
	if unmet := st.unmetCriteria(); unmet != "" {
		return false, st.sendBack("A criterion is not met", "These criteria of the plan are not met. Meet them, or say why one is wrong."+unmet), nil
	}
	return true, "", nil
}

// conclude runs the plan's commands on the change, in a fresh copy, unless it has.
func (st criteriaStage) conclude(ctx context.Context) error {
	j := st.Journal
	if j.Stages.Plan == nil || j.Stages.Tested == st.checker.Change.Digest() {
		return nil
	}
	st.Progress.Stage("Running the plan's criteria.")
	deadline := time.Now().Add(st.checker.CheckTime())
	box, setUp, err := st.checker.CopyOfChange(ctx, deadline)
	if err != nil {
		return err
	}
	defer box.Close()
	plan := *j.Stages.Plan
	plan.Tree, plan.Criteria = setUp.Tree, slices.Clone(plan.Criteria)
	for i, c := range plan.Criteria {
		plan.Criteria[i] = result.Criterion{Text: c.Text, Command: c.Command, Output: "Setup failed."}
		if !setUp.SetupFailed {
			if err := st.testCriterion(ctx, box, &plan.Criteria[i], deadline); err != nil {
				return err
			}
		}
	}
	j.Advance(func(s *journal.Stages) { s.Plan, s.Tested = &plan, st.checker.Change.Digest() })
	return j.Commit()
}

// testCriterion goes through the gate, since a model wrote the command.
func (st criteriaStage) testCriterion(ctx context.Context, box *workspace.Sandbox, c *result.Criterion, deadline time.Time) error {
	if time.Until(deadline) < time.Second {
		c.Output = "The criteria ran out of time (budget.check_minutes)."
		return nil
	}
	call := model.Call{Name: "bash", Arguments: fmt.Sprintf(`{"command":%s,"timeout":%d}`, tools.JSON(c.Command), int(time.Until(deadline).Seconds()))}
	side := st.Journal.Side("criterion", "")
	side.Note(journal.Note{Message: &model.Message{Role: model.Assistant, Calls: []model.Call{call}}})
	caller := gate.Caller{Deadline: deadline.Add(time.Minute)} // the call's own timeout comes first
	if err := st.runner.SideGate(side, box).Next(ctx, caller); err != nil {
		return err
	}
	effect := side.Effects[0]
	c.Output = verify.Tail(effect.Answer.Text)
	if effect.Started {
		c.Met = new(!effect.Answer.Failed)
	}
	_, err := box.Revert(ctx) // so that one command cannot edit what the next one judges
	return err
}

func (st criteriaStage) account(r *result.Result, digest string) {
	if r.Plan != nil && (st.Journal.Stages.Tested != digest || r.Check != nil && r.Plan.Tree != "" && r.Plan.Tree != r.Check.Tree) {
		plan := *r.Plan
		plan.Tree, plan.Criteria = "", slices.Clone(plan.Criteria)
		for i := range plan.Criteria {
			plan.Criteria[i].Met, plan.Criteria[i].Output = nil, ""
		}
		r.Plan = &plan
	}
}

// unmetCriteria words those that ran and failed.
func (st *base) unmetCriteria() string {
	var out strings.Builder
	if plan := st.Journal.Stages.Plan; plan != nil {
		for _, c := range plan.Criteria {
			if c.Met != nil && !*c.Met {
				fmt.Fprintf(&out, "\n- %s\n$ %s\n%s", c.Text, c.Command, c.Output)
			}
		}
	}
	return out.String()
}
