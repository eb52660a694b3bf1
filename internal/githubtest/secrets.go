package githubtest

import (
	"net/http"
	"slices"
	"strings"
)

// secretServer keeps the names of Actions secrets.
type secretServer struct {
	*site
	names map[bool][]string // by whether the organization shares them
}

func (s *secretServer) route(r router) {
	r.rest("GET", "/actions/secrets", "secrets=read", s.listSecrets(false))
	r.rest("GET", "/actions/organization-secrets", "secrets=read", s.listSecrets(true))
}

// AddSecret gives the repository an Actions secret, or has its organization share one with it. It has no value, as
// the API never shows one.
func (s *secretServer) AddSecret(name string, shared bool) {
	defer s.lock()()
	s.names[shared] = append(s.names[shared], strings.ToUpper(name))
	slices.Sort(s.names[shared])
}

func (s *secretServer) listSecrets(shared bool) func(call) reply {
	return func(c call) reply {
		return reply{http.StatusOK, object{"total_count": len(s.names[shared]), "secrets": page(c, s.names[shared], func(name string) object {
			return object{"name": name}.fill(timestamp(s.started), "created_at updated_at")
		})}}
	}
}
