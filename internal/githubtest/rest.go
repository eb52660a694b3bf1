package githubtest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	requestsPerHour = 1000
	maxBodyChars    = 65536
	maxRequestBytes = 10 << 20
	notAccessible   = "Resource not accessible by integration"
)

// call is one authenticated API request. Its handler runs with the server locked.
type call struct {
	*http.Request
	body    []byte
	granted permissions
	login   string      // whose the token is
	header  http.Header // of the reply
}

type reply struct {
	status int
	body   any
}

func (s *Server) routeREST(mux *http.ServeMux) {
	// One ServeMux cannot hold both /issues/comments/{id} and /issues/{number}/comments.
	numbered := http.NewServeMux()
	for _, route := range []struct {
		method, path, need string
		handle             func(call) reply
	}{
		{"GET", "", "metadata=read", s.getRepository},
		{"GET", "/collaborators/{login}/permission", "metadata=read", s.getPermission},
		{"GET", "/git/ref/{ref...}", "contents=read", s.getRef},
		{"GET", "/git/blobs/{sha}", "contents=read", s.getBlob},
		{"GET", "/contents/{path...}", "contents=read", s.getContents},
		{"GET", "/compare/{basehead...}", "contents=read", s.compare},
		{"GET", "/pulls", "pull-requests=read", s.listPulls},
		{"POST", "/pulls", "pull-requests=write", s.createPull},
		{"GET", "/pulls/{number}", "pull-requests=read", s.getPull},
		{"PATCH", "/pulls/{number}", "pull-requests=write", s.updatePull},
		{"POST", "/pulls/{number}/requested_reviewers", "pull-requests=write", s.requestReviewers},
		{"GET", "/pulls/{number}/reviews/{id}", "pull-requests=read", s.getReview},
		{"GET", "/pulls/{number}/comments", "pull-requests=read", s.listLineComments},
		{"POST", "/pulls/{number}/comments/{id}/replies", "pull-requests=write", s.createReply},
		{"GET", "/pulls/comments/{id}", "pull-requests=read", s.getLineComment},
		{"POST", "/pulls/comments/{id}/reactions", "pull-requests=write", s.reactToLineComment},
		// What these need depends on whether they are about an issue or a pull request.
		{"GET", "/issues/{number}", "metadata=read", s.onTopic("read", s.getIssue)},
		{"GET", "/issues/{number}/events", "metadata=read", s.onTopic("read", s.listLabelings)},
		{"GET", "/issues/{number}/comments", "metadata=read", s.onTopic("read", s.listComments)},
		{"POST", "/issues/{number}/comments", "metadata=read", s.onTopic("write", s.createComment)},
		{"POST", "/issues/{number}/labels", "metadata=read", s.onTopic("write", s.addLabels)},
		{"POST", "/issues/{number}/reactions", "metadata=read", s.onTopic("write", s.reactToTopic)},
		{"GET", "/issues/comments/{id}", "metadata=read", s.onComment("read", s.getComment)},
		{"PATCH", "/issues/comments/{id}", "metadata=read", s.onComment("write", s.updateComment)},
		{"POST", "/issues/comments/{id}/reactions", "metadata=read", s.onComment("write", s.reactToComment)},
		{"POST", "/git/commits", "contents=write", s.createCommit},
		{"GET", "/commits/{ref}/check-runs", "checks=read", s.listChecks},
		{"GET", "/actions/jobs/{id}/logs", "actions=read", s.downloadLog},
		{"POST", "/actions/runs/{id}/cancel", "actions=write", s.cancelRun},
		{"GET", "/actions/runs", "actions=read", s.listRuns},
		{"GET", "/actions/runs/{id}", "actions=read", s.getRun},
		{"GET", "/actions/runs/{id}/jobs", "actions=read", s.listJobs},
		{"GET", "/actions/runs/{id}/artifacts", "actions=read", s.listRunArtifacts},
		{"GET", "/actions/artifacts/{id}/zip", "actions=read", s.downloadArtifact},
		{"DELETE", "/actions/artifacts/{id}", "actions=write", s.deleteArtifact},
		{"GET", "/actions/secrets", "secrets=read", s.listSecrets(false)},
		{"GET", "/actions/organization-secrets", "secrets=read", s.listSecrets(true)},
		{"GET", "/actions/permissions/workflow", "administration=read", s.getWorkflowPermissions},
		{"GET", "/actions/workflows/{workflow}", "actions=read", s.getWorkflow},
		{"POST", "/actions/workflows/{workflow}/dispatches", "actions=write", s.dispatchWorkflow},
	} {
		pattern := route.method + " " + apiPrefix + "/repos/{owner}/{repo}" + route.path
		router := mux
		if strings.Contains(route.path, "{number}") {
			router = numbered
		}
		router.Handle(pattern, s.api(func(c call) reply {
			if !strings.EqualFold(c.PathValue("owner")+"/"+c.PathValue("repo"), fullName) {
				return notFound()
			}
			return c.needing(route.need, route.handle)
		}))
	}
	mux.Handle("POST "+apiPrefix+"/graphql", s.api(s.graphQL))
	mux.Handle(apiPrefix+"/", numbered)
	numbered.Handle("/", s.api(func(call) reply { return notFound() }))
}

func (c call) needing(need string, handle func(call) reply) reply {
	c.header.Set("X-Accepted-GitHub-Permissions", strings.ReplaceAll(need, "-", "_"))
	if !c.granted.allow(need) {
		return failure(http.StatusForbidden, notAccessible)
	}
	return handle(c)
}

func (s *Server) api(handle func(call) reply) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
		if err != nil {
			unparsable().write(w)
			return
		}
		s.authorize(call{Request: r, body: body, header: w.Header()}, handle).write(w)
	}
}

func (s *Server) authorize(c call, handle func(call) reply) reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests++
	scheme, token, _ := strings.Cut(c.Header.Get("Authorization"), " ")
	granted, known := s.tokens[token]
	switch {
	case scheme == "" && c.URL.Path == apiPrefix+"/graphql":
		return failure(http.StatusUnauthorized, "Requires authentication")
	case scheme == "":
		return notFound() // a private repository does not admit that it exists
	case !known || !strings.EqualFold(scheme, "Bearer") && !strings.EqualFold(scheme, "token"):
		return failure(http.StatusUnauthorized, "Bad credentials")
	case !s.spendRequest(c.header):
		return failure(http.StatusForbidden, "API rate limit exceeded for installation.")
	}
	c.granted, c.login = granted, s.logins[token]
	return handle(c)
}

func (s *Server) spendRequest(header http.Header) bool {
	if now := time.Now(); now.After(s.rateReset) {
		s.rateUsed, s.rateReset = 0, now.Add(time.Hour)
	}
	allowed := s.rateUsed < requestsPerHour
	if allowed {
		s.rateUsed++
	}
	header.Set("X-RateLimit-Limit", strconv.Itoa(requestsPerHour))
	header.Set("X-RateLimit-Remaining", strconv.Itoa(requestsPerHour-s.rateUsed))
	header.Set("X-RateLimit-Used", strconv.Itoa(s.rateUsed))
	header.Set("X-RateLimit-Reset", strconv.FormatInt(s.rateReset.Unix(), 10))
	header.Set("X-RateLimit-Resource", "core")
	return allowed
}

func (r reply) write(w http.ResponseWriter) {
	if r.body == nil {
		w.WriteHeader(r.status)
		return
	}
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(r.status)
	_ = json.NewEncoder(w).Encode(r.body) // fails only when the client has gone
}

// number returns a numeric part of the path, or 0, which names nothing.
func (c call) number(name string) int64 {
	n, _ := strconv.ParseInt(c.PathValue(name), 10, 64)
	return n
}

// problem is one entry of a 422's errors.
type problem struct {
	Resource string `json:"resource"`
	Code     string `json:"code"`
	Field    string `json:"field,omitempty"`
	Message  string `json:"message,omitempty"`
}

func failure(status int, message string, problems ...problem) reply {
	return reply{status, struct {
		Message string    `json:"message"`
		Errors  []problem `json:"errors,omitempty"`
		Docs    string    `json:"documentation_url"`
		Status  string    `json:"status"`
	}{message, problems, "https://docs.github.com/rest", strconv.Itoa(status)}}
}

func notFound() reply { return failure(http.StatusNotFound, "Not Found") }

func unparsable() reply { return failure(http.StatusBadRequest, "Problems parsing JSON") }

func broken(err error) reply { return failure(http.StatusInternalServerError, err.Error()) }

func invalid(problems ...problem) reply {
	return failure(http.StatusUnprocessableEntity, "Validation Failed", problems...)
}

func notSupplied(field string) reply {
	return failure(http.StatusUnprocessableEntity, fmt.Sprintf("Invalid request.\n\n%q wasn't supplied.", field))
}

func tooLong(resource, field, text string, limit int) []problem {
	if utf8.RuneCountInString(text) <= limit {
		return nil
	}
	return []problem{{resource, "custom", field, fmt.Sprintf("%s is too long (maximum is %d characters)", field, limit)}}
}
