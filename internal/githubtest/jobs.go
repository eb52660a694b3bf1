package githubtest

import (
	"fmt"
	"net/http"
	"slices"
	"time"
)

type job struct {
	id      int64
	name    string
	skipped bool
	started time.Time
}

// AddJob lists a job in the run's latest attempt, as one that got a runner or as one that was skipped. A Rerun of
// the failed jobs lists the jobs that are not added again with their old times, as GitHub does.
func (s *runServer) AddJob(runID int64, name string, skipped bool) {
	defer s.lock()()
	a := s.mustRun(runID).latest()
	a.jobs = slices.DeleteFunc(a.jobs, func(other job) bool { return other.name == name })
	// Times are given in whole seconds, and no real attempt is over within one.
	a.jobs = append(a.jobs, job{s.newID(), name, skipped, a.run.attempts[0].started.Add(time.Duration(a.number) * time.Second)})
}

func (s *runServer) listJobs(c call, run *workflowRun) reply {
	attempts := run.attempts
	if c.URL.Query().Get("filter") != "all" {
		attempts = attempts[len(attempts)-1:]
	}
	var jobs []object
	for _, a := range attempts {
		jobs = append(jobs, mapped(a.jobs, func(j job) object { return s.jobObject(a, j) })...)
	}
	return reply{http.StatusOK, object{"total_count": len(jobs), "jobs": page(c, jobs, func(o object) object { return o })}}
}

func (s *runServer) jobObject(a *attempt, j job) object {
	api := fmt.Sprintf("%s/actions/jobs/%d", s.repoAPI(), j.id)
	// There are no steps, as with a job whose runner was lost or whose logs have expired.
	body := object{
		"id": j.id, "node_id": fmt.Sprintf("CR_%d", j.id), "name": j.name, "run_id": a.run.id, "run_attempt": a.number,
		"workflow_name": "Surehand", "head_branch": defaultBranch, "head_sha": a.run.sha, "labels": []string{"ubuntu-latest"},
		"url": api, "html_url": nil, "run_url": fmt.Sprintf("%s/actions/runs/%d", s.repoAPI(), a.run.id),
		"status": "completed", "conclusion": "skipped", "steps": []object{},
	}.
		links(api, "check_run").
		fill(nil, "runner_id runner_name runner_group_id runner_group_name").
		fill(timestamp(j.started), "created_at started_at completed_at")
	switch {
	case j.skipped:
		return body
	case a.conclusion == "":
		body.with(object{"status": "in_progress", "conclusion": nil, "completed_at": nil})
	default:
		body["conclusion"] = a.conclusion
	}
	return body.with(object{"runner_id": 1, "runner_name": "GitHub Actions 1"})
}
