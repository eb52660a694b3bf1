package githubtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// Status is a commit status.
type Status struct {
	State       string `json:"state"`
	Context     string `json:"context"`
	Description string `json:"description"`
	TargetURL   string `json:"target_url"`
	sha         string
}

// StatusOf returns a commit's latest status of this name, which is the one that branch protection sees.
func (s *runServer) StatusOf(sha, context string) Status {
	defer s.lock()()
	for _, status := range slices.Backward(s.statuses) {
		if status.sha == sha && status.Context == context {
			return status
		}
	}
	return Status{}
}

func (s *runServer) createStatus(c call) reply {
	status := Status{sha: c.PathValue("sha")}
	if json.Unmarshal(c.body, &status) != nil {
		return unparsable()
	}
	switch long := tooLong("Status", "description", status.Description, 140); {
	case !s.repo.holds("commit", status.sha):
		return failure(http.StatusUnprocessableEntity, "No commit found for SHA: "+status.sha)
	case !slices.Contains([]string{"error", "failure", "pending", "success"}, status.State):
		return invalid(problem{"Status", "custom", "state", "state is not included in the list"})
	case long != nil:
		return invalid(long...)
	}
	status.Context = cmp.Or(status.Context, "default")
	s.statuses = append(s.statuses, status)
	id := s.newID()
	return reply{http.StatusCreated, object{
		"id": id, "node_id": fmt.Sprint("SC_", id), "url": s.repoAPI() + "/statuses/" + status.sha, "avatar_url": nil, "creator": s.userObject(c.login),
		"state": status.State, "context": status.Context, "description": orNull(status.Description), "target_url": orNull(status.TargetURL),
	}.fill(timestamp(time.Now()), "created_at updated_at")}
}
