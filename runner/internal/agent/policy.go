package agent

import (
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/result"
)

// stopForGood ends the task for good. That is stored at once, or a crash could lead to another request.
func (a *Agent) stopForGood(failure *model.Error) error {
	main := a.Journal.Main()
	main.Note(journal.Note{PolicyStop: a.Redact.Replace(failure.Error()) + "."})
	if main.Commit() == nil {
		_ = a.Budget.Keeper.Flush() // the keeper tries again, and tells of its failures
	}
	return a.policyStop()
}

// policyStop is nil unless a provider's policy has stopped any of the task's conversations, in any leg.
func (a *Agent) policyStop() error {
	if why := a.Journal.Main().PolicyStop; why != "" {
		return &result.Stop{Ending: result.Other, Reason: why}
	}
	return nil
}
