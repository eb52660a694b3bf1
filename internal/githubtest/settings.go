package githubtest

import (
	"net/http"
	"slices"
	"strings"
)

// AddSecret gives the repository an Actions secret, or has its organization share one with it. It has no value, as
// the API never shows one.
func (s *Server) AddSecret(name string, shared bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.secrets[shared] = append(s.secrets[shared], strings.ToUpper(name))
	slices.Sort(s.secrets[shared])
}

func (s *Server) listSecrets(shared bool) func(call) reply {
	return func(c call) reply {
		return reply{http.StatusOK, object{"total_count": len(s.secrets[shared]), "secrets": page(s, c, s.secrets[shared], func(name string) object {
			return object{"name": name}.fill(timestamp(s.started), "created_at updated_at")
		})}}
	}
}

func (s *Server) getWorkflowPermissions(call) reply {
	return reply{http.StatusOK, object{"default_workflow_permissions": "read", "can_approve_pull_request_reviews": !s.pullsForbidden}}
}

func (s *Server) getWorkflow(c call) reply {
	name := c.PathValue("workflow")
	path := ".github/workflows/" + name
	if len(s.listTree(defaultBranch, path)) == 0 {
		return notFound()
	}
	return reply{http.StatusOK, object{
		"id": 1, "node_id": "W_1", "name": name, "path": path, "state": "active",
		"url": s.repoAPI() + "/actions/workflows/1", "html_url": s.repoPage() + "/blob/" + defaultBranch + "/" + escapePath(path),
		"badge_url": s.repoPage() + "/" + escapePath("workflows/"+name) + "/badge.svg",
	}.fill(timestamp(s.started), "created_at updated_at")}
}
