package leg

import (
	"context"

	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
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
