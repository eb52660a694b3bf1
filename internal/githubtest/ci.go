package githubtest

import (
	"maps"
	"net/http"
	"slices"
)

// HoldCI adds the run of a pull request's CI as it stands after a push with a job's token: completed, with the
// conclusion action_required and no checks. Rerun approves it, and FinishRun ends it.
func (s *Server) HoldCI(sha string) int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	run := s.runs[s.startRun(nil).ID]
	run.sha, run.ci, run.latest().conclusion = sha, true, "action_required"
	return run.id
}

func (s *Server) listRuns(c call) reply {
	var found []*workflowRun
	for _, id := range slices.Backward(slices.Sorted(maps.Keys(s.runs))) {
		if sha := c.URL.Query().Get("head_sha"); sha == "" || sha == s.runs[id].sha {
			found = append(found, s.runs[id])
		}
	}
	return reply{http.StatusOK, object{"total_count": len(found), "workflow_runs": page(s, c, found, s.runObject)}}
}
