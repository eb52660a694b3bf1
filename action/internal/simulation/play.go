package simulation

import (
	"context"

	"github.com/surehand-dev/surehand/internal/githubtest"
)

// Jobs are those of one attempt of a run. Run and Publish are nil if the task was not admitted.
type Jobs struct {
	Admit, Run, Publish *Job
}

// Play takes a run through the workflow. Each job is passed to execute, which runs it and may meddle with it.
// To re-run all jobs, play the run that Rerun returns.
func (s *Stage) Play(ctx context.Context, run githubtest.Run, inputs map[string]string, execute func(step string, job *Job)) (Jobs, error) {
	return s.PlayFailed(ctx, run, inputs, Jobs{}, execute)
}

// PlayFailed is "Re-run failed jobs": it plays the first job of earlier that is not green, and those after it.
func (s *Stage) PlayFailed(ctx context.Context, run githubtest.Run, inputs map[string]string, earlier Jobs, execute func(step string, job *Job)) (Jobs, error) {
	jobs, conclusion, again := earlier, "success", false
	defer func() { s.FinishRun(run.ID, conclusion) }()
	for _, step := range []struct {
		name string
		job  **Job
	}{{"admit", &jobs.Admit}, {"run", &jobs.Run}, {"publish", &jobs.Publish}} {
		again = again || !(*step.job).Green()
		if !again {
			continue
		}
		if step.name != "admit" {
			admitted := jobs.Admit.Outputs()
			if !jobs.Admit.Green() || admitted["admitted"] != "true" {
				*step.job = nil
				s.AddJob(run.ID, step.name, true)
				continue
			}
			inputs = map[string]string{"task-id": admitted["task-id"]}
		}
		job, err := s.Job(ctx, run, step.name, inputs)
		if err != nil {
			conclusion = "failure"
			return jobs, err
		}
		*step.job = job
		if execute(step.name, job); !job.Green() {
			conclusion = "failure"
		}
	}
	return jobs, nil
}

// NextDispatch returns the oldest run that a job has dispatched and that it has not returned before. Pass its Run
// and Inputs to Play.
func (s *Stage) NextDispatch() (githubtest.Dispatch, bool) {
	all := s.Dispatches()
	if s.dispatched == len(all) {
		return githubtest.Dispatch{}, false
	}
	s.dispatched++
	return all[s.dispatched-1], true
}
