package app

import (
	"context"
	"path"

	"github.com/google/go-github/v66/github"

	"github.com/surehand-dev/surehand/workflows"
)

const pageSize = 100

// Dispatch starts Surehand's workflow. It may have done so even if it fails.
func (r *Repository) Dispatch(ctx context.Context, branch, task string) error {
	request := github.CreateWorkflowDispatchEventRequest{Ref: branch, Inputs: map[string]any{"task": task}}
	_, err := r.api(dispatching).Actions.CreateWorkflowDispatchEventByFileName(ctx, r.owner, r.name, path.Base(workflows.WorkflowPath), request)
	if notFound(err) {
		return ErrNoWorkflow
	}
	return err
}

// StillDead reports whether this attempt is the run's latest, and has failed or timed out.
func (r *Repository) StillDead(ctx context.Context, id int64, attempt int) (bool, error) {
	run, _, err := r.api(watchingRuns).Actions.GetWorkflowRunByID(ctx, r.owner, r.name, id)
	if notFound(err) {
		return false, nil
	}
	return run.GetRunAttempt() == attempt && (run.GetConclusion() == "failure" || run.GetConclusion() == "timed_out"), err
}

// TaskOf finds a run's task by the names of its newest artifacts.
func (r *Repository) TaskOf(ctx context.Context, id int64) (place workflows.TaskRecord, found bool, err error) {
	list, _, err := r.api(watchingRuns).Actions.ListWorkflowRunArtifacts(ctx, r.owner, r.name, id, &github.ListOptions{PerPage: pageSize})
	if err != nil {
		return place, false, err
	}
	for _, artifact := range list.Artifacts {
		place, found = workflows.RecordOfArtifact(artifact.GetName())
		if found {
			break
		}
	}
	return place, found, nil
}
