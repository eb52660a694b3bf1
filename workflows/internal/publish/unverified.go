package publish

import (
	"slices"

	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows/internal/repo"
)

// unverified copies the run job's result without the parts that Publish works out for itself.
func unverified(w repo.Work, task string, run repo.Run) *result.Result {
	var report result.Result
	if w.Result != nil {
		report = *w.Result
	}
	report.Schema, report.Task, report.Outcome = result.Schema, task, result.NotChecked
	report.Baseline, report.Check, report.Changed = nil, nil, []result.File{}
	report.Delivery = &result.Delivery{RunURL: run.URLOf(run.ID)}
	report.Asked, report.Commit, report.Preset, report.Plan = false, "", "", untested(report.Plan)
	report.Used = repo.Plausible(report.Used)
	report.Ended = w.Ending()
	report.Notes, report.Refused = slices.Clone(report.Notes), slices.Clone(report.Refused)
	// These are lists in JSON, never null.
	report.NeedsYou = append([]result.Need{}, report.NeedsYou...)
	report.Claims = []result.Claim{}
	report.OpenQuestions = append([]string{}, report.OpenQuestions...)
	return &report
}
