package policy

import (
	"cmp"
	"fmt"

	"github.com/surehand-dev/surehand/runner/config"
)

func stages(p config.Preset) (lines []string) {
	model := func(choice string) string { return cmp.Or(choice, "usual") }
	if m := p.Models; p.Intake {
		lines = append(lines, fmt.Sprintf("Intake (model: %s) may ask or decline, and rates the task.", model(m.Intake)),
			fmt.Sprintf("The agent's model is %s for an easy task, %s for a mid one and %s for a hard one.", model(m.Easy), model(m.Mid), model(m.Hard)))
	} else {
		lines = append(lines, "The agent starts with no intake (model: "+model(m.Mid)+").")
	}
	if p.Plan {
		lines = append(lines, "A planner (model: "+model(p.Models.Plan)+") proposes criteria, whose commands Surehand runs.")
	}
	if p.ApproveAboveRisk != "" {
		lines = append(lines, "A plan whose risk is above "+p.ApproveAboveRisk+" waits for approval.")
	}
	if p.ApproveAboveUSD > 0 {
		lines = append(lines, fmt.Sprintf("A plan whose estimate is above $%g, or unknown, waits for approval.", p.ApproveAboveUSD))
	}
	if r := p.Reviewers; r != (config.Reviewers{}) {
		lines = append(lines, fmt.Sprintf("Reviewers (model: %s): %d for an easy task, %d for a mid one, %d for a hard one.", model(p.Models.Review), r.Easy, r.Mid, r.Hard))
	}
	if p.Repairs > 0 {
		lines = append(lines, fmt.Sprintf("A failed check, an unmet criterion or a blocking finding sends the agent back, up to %d times.", p.Repairs))
	}
	if p.Intake && p.Attempts > 1 {
		lines = append(lines, fmt.Sprintf("In a sandbox, a hard task with a check gets up to %d attempts.", p.Attempts))
	}
	return lines
}
