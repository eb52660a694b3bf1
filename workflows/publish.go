package workflows

import (
	"cmp"
	"context"
	"fmt"

	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows/internal/record"
)

// Publish verifies the work against the task's record, pushes it as one commit, opens its pull request, and folds
// the leg into the record. Calling it again with the same work adds nothing.
//
// The result is never nil and always has a Delivery, whose Problem tells of any trouble, so that there is always a
// report. There is an error as well only when the task's record cannot be read, or another run holds it.
func Publish(ctx context.Context, run Run, task string, work Work) (*result.Result, error) {
	report := work.unverified(task, run)
	p := &publication{work: work, report: report}
	var err error
	if p.repository, err = connect(run); err == nil {
		p.task, err = p.heldTask(ctx, task)
	}
	if err != nil {
		report.Delivery.Problem = "Nothing was pushed: " + err.Error()
		return report, err
	}
	report.Image = cmp.Or(p.task.Config.Image, report.Image)

	hosts, all := work.setupHosts()
	if !all {
		p.note("Not every host that setup used was kept: the task record takes at most %d, and only public ones.", maxSetupHosts)
	}
	if problem := work.problem(); problem != "" {
		report.Delivery.Problem = problem
	} else if leg := p.verify(ctx); leg != nil {
		p.deliver(ctx, leg)
	}
	if err := p.fold(ctx, hosts); err != nil {
		p.note("The task record could not be updated: %v. Re-run the publish job.", err)
	}
	return report, nil
}

// publication is one call of Publish. Each stage writes what it learns into report.
type publication struct {
	*repository
	task   *record.Record
	work   Work
	report *result.Result
}

func (p *publication) note(format string, args ...any) {
	p.report.Notes = append(p.report.Notes, fmt.Sprintf(format, args...))
}

func (p *publication) problem(format string, args ...any) {
	p.report.Delivery.Problem = fmt.Sprintf(format, args...)
}

// fold writes the leg's end into the record.
func (p *publication) fold(ctx context.Context, setupHosts []string) error {
	delivery := p.report.Delivery
	subject := fmt.Sprintf("End leg %d", len(p.task.Legs))
	_, err := record.Update(ctx, p.git, p.task.ID, subject, func(task *record.Record) (*record.Record, error) {
		if err := p.holds(p.task.ID, task); err != nil {
			return nil, err
		}
		leg := task.Leg()
		// What an earlier attempt delivered or spent is not forgotten because a later one has less to tell.
		if leg.Commit == "" {
			leg.Ended, leg.Commit, leg.Attempt = p.report.Ended, delivery.Commit, max(leg.Attempt, p.run.Attempt)
			if p.work.Result != nil {
				leg.Used = p.report.Used
			}
		}
		if len(task.Legs) == 1 && len(task.SetupHosts) == 0 {
			task.SetupHosts = setupHosts
		}
		if delivery.PullRequest != 0 {
			task.PullRequest = &record.PullRequest{Number: delivery.PullRequest, URL: delivery.PullRequestURL}
		}
		return task, nil
	})
	return err
}
