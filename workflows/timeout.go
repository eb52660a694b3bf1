package workflows

import (
	"cmp"
	"context"
	"strings"

	"github.com/surehand-dev/surehand/workflows/internal/jobtime"
	"github.com/surehand-dev/surehand/workflows/internal/record"
	"github.com/surehand-dev/surehand/workflows/internal/scaffold"
)

// JobMinutes is the timeout that the leg's run job should have.
func (o *Order) JobMinutes() int { return jobtime.Timeout(o.Config) }

// fitToJob shortens a leg that its job's timeout would cut off. It then pauses in time, and the next one follows.
func (r *repository) fitToJob(ctx context.Context, task *record.Record, order *Order) {
	file, _, _ := strings.Cut(strings.TrimPrefix(r.run.WorkflowRef, r.run.Repository+"/"), "@refs/")
	// Without the file, GitHub's own caps still count.
	workflow, _ := r.api.File(ctx, cmp.Or(r.run.WorkflowSHA, task.ConfigCommit), cmp.Or(file, scaffold.WorkflowPath))
	job := jobtime.Read(plainText(workflow))
	job.SelfHosted = r.run.SelfHosted
	if short := job.Fit(order.Config); short != nil {
		order.Config.Budget.Minutes, order.Shortened = short.Minutes, short.Cause+" "+short.Fix
	}
}
