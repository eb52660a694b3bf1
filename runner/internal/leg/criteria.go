package leg

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/internal/gate"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/internal/workspace"
	"github.com/surehand-dev/surehand/runner/result"
)

// testCriteria runs the plan's commands on the change, in a fresh copy, unless it has.
func (l *Leg) testCriteria(ctx context.Context) error {
	j := l.Journal
	if j.Stages.Plan == nil || j.Stages.Tested == l.change.Digest() {
		return nil
	}
	l.Progress.Stage("Running the plan's criteria.")
	deadline := time.Now().Add(l.checkTime())
	box, setUp, err := l.freshCopy(ctx, l.change.Set, l.untouched(l.borrowed()), deadline)
	if err != nil {
		return err
	}
	defer box.Close()
	plan := *j.Stages.Plan
	plan.Tree, plan.Criteria = setUp.Tree, slices.Clone(plan.Criteria)
	for i, c := range plan.Criteria {
		plan.Criteria[i] = result.Criterion{Text: c.Text, Command: c.Command, Output: "Setup failed."}
		if !setUp.SetupFailed {
			if err := l.testCriterion(ctx, box, &plan.Criteria[i], deadline); err != nil {
				return err
			}
		}
	}
	j.Advance(func(s *journal.Stages) { s.Plan, s.Tested = &plan, l.change.Digest() })
	return j.Commit()
}

// testCriterion goes through the gate, since a model wrote the command.
func (l *Leg) testCriterion(ctx context.Context, box *workspace.Sandbox, c *result.Criterion, deadline time.Time) error {
	if time.Until(deadline) < time.Second {
		c.Output = "The criteria ran out of time (budget.check_minutes)."
		return nil
	}
	command, _ := json.Marshal(c.Command) // a string always encodes
	call := model.Call{Name: "bash", Arguments: fmt.Sprintf(`{"command":%s,"timeout":%d}`, command, int(time.Until(deadline).Seconds()))}
	side := l.Journal.Side("criterion", "")
	side.Note(journal.Note{Message: &model.Message{Role: model.Assistant, Calls: []model.Call{call}}})
	caller := gate.Caller{Deadline: deadline.Add(time.Minute)} // the call's own timeout comes first
	if err := l.sideGate(side, box).Next(ctx, caller); err != nil {
		return err
	}
	effect := side.Effects[0]
	if c.Output = tail(effect.Answer.Text); effect.Started {
		c.Met = new(!effect.Answer.Failed)
	}
	_, err := box.Revert(ctx) // so that one command cannot edit what the next one judges
	return err
}

// unmetCriteria words those that ran and failed.
func (l *Leg) unmetCriteria() string {
	var out strings.Builder
	if plan := l.Journal.Stages.Plan; plan != nil {
		for _, c := range plan.Criteria {
			if c.Met != nil && !*c.Met {
				fmt.Fprintf(&out, "\n- %s\n$ %s\n%s", c.Text, c.Command, c.Output)
			}
		}
	}
	return out.String()
}
