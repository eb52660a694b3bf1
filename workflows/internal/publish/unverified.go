package publish

import (
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows/internal/repo"
)

// unverified starts the report with what may be passed on as the run job's word. Publish adds what it verifies.
func unverified(w repo.Work, task string, run repo.Run) *result.Result {
	report := w.Result.Unverified()
	report.Schema, report.Task, report.Outcome = result.Schema, task, result.NotChecked
	report.Ended, report.Used = w.Ending(), w.Used()
	report.Delivery = &result.Delivery{RunURL: run.URLOf(run.ID)}
	return report
}
