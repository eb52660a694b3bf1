package githubtest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

const maxTitleChars = 256

// PullRequest is a pull request as it stands.
type PullRequest struct {
	Number      int
	Title, Body string
	Head, Base  string // branch names
	URL         string // the page that a person would open
	Draft       bool
	State       string // "open" or "closed"
}

// PullRequests returns all pull requests, oldest first.
func (s *Server) PullRequests() []PullRequest {
	s.mu.Lock()
	defer s.mu.Unlock()
	var pulls []PullRequest
	for _, pull := range s.pulls() {
		pulls = append(pulls, pull.PullRequest)
	}
	return pulls
}

func (s *Server) pulls() []*topic {
	return slices.DeleteFunc(slices.Clone(s.topics), func(t *topic) bool { return !t.isPull() })
}

func (s *Server) pull(number int64) *topic {
	if t := s.topic(number); t != nil && t.isPull() {
		return t
	}
	return nil
}

func (s *Server) listPulls(c call) reply {
	query := c.URL.Query()
	state := cmp.Or(query.Get("state"), "open")
	// GitHub ignores a head without its owner, and so lists everything.
	headOwner, head, byHead := strings.Cut(query.Get("head"), ":")
	var found []*topic
	for _, pull := range s.pulls() {
		if (state == "all" || state == pull.State) &&
			(!byHead || strings.EqualFold(headOwner, pull.headOwner()) && head == pull.Head) &&
			cmp.Or(query.Get("base"), pull.Base) == pull.Base {
			found = append(found, pull)
		}
	}
	if query.Get("direction") != "asc" {
		slices.Reverse(found)
	}
	return reply{http.StatusOK, page(s, c, found, s.pullSummary)}
}

func (s *Server) getPull(c call) reply {
	pull := s.pull(c.number("number"))
	if pull == nil {
		return notFound()
	}
	return s.pullReply(http.StatusOK, pull)
}

func (s *Server) createPull(c call) reply {
	var request struct {
		Title, Body, Head, Base string
		Draft                   bool
	}
	switch {
	case json.Unmarshal(c.body, &request) != nil:
		return unparsable()
	case request.Head == "":
		return notSupplied("head")
	case request.Base == "":
		return notSupplied("base")
	case s.pullsForbidden && c.login == botLogin:
		return failure(http.StatusForbidden, "GitHub Actions is not permitted to create or approve pull requests.")
	case !c.granted.allow("contents=read"):
		return invalid(pullProblem("not all refs are readable")...)
	case request.Draft && s.draftsRefused:
		return invalid(pullProblem(noDrafts)...)
	}
	pull := s.nextTopic(c.login, PullRequest{
		Title: request.Title, Body: request.Body, Draft: request.Draft, Head: strings.TrimPrefix(request.Head, owner+":"), Base: request.Base,
	})
	if problems := append(textProblems(pull), s.branchProblems(pull)...); problems != nil {
		return invalid(problems...)
	}
	s.topics = append(s.topics, pull)
	return s.pullReply(http.StatusCreated, pull)
}

func (s *Server) updatePull(c call) reply {
	pull := s.pull(c.number("number"))
	if pull == nil {
		return notFound()
	}
	next := *pull
	// Members that the request leaves out keep their values. REST cannot change draft.
	request := struct{ Title, Body, State, Base *string }{&next.Title, &next.Body, &next.State, &next.Base}
	if json.Unmarshal(c.body, &request) != nil {
		return unparsable()
	}
	problems := textProblems(&next)
	if next.State != "open" && next.State != "closed" {
		problems = append(problems, problem{Resource: "PullRequest", Code: "invalid", Field: "state"})
	}
	if next.Base != pull.Base || next.State == "open" && pull.State == "closed" {
		problems = append(problems, s.branchProblems(&next)...)
	}
	if problems != nil {
		return invalid(problems...)
	}
	*pull = next
	return s.pullReply(http.StatusOK, pull)
}

const noDrafts = "Draft pull requests are not supported in this repository."

func pullProblem(message string) []problem {
	return []problem{{Resource: "PullRequest", Code: "custom", Message: message}}
}

func textProblems(pull *topic) []problem {
	if strings.TrimSpace(pull.Title) == "" {
		return []problem{{Resource: "PullRequest", Code: "missing_field", Field: "title"}}
	}
	return append(tooLong("Issue", "title", pull.Title, maxTitleChars), tooLong("Issue", "body", pull.Body, maxBodyChars)...)
}

func (s *Server) branchProblems(pull *topic) []problem {
	head, base := s.branchTip(pull.Head), s.branchTip(pull.Base)
	if base == "" {
		return []problem{{Resource: "PullRequest", Code: "invalid", Field: "base"}}
	}
	if head == "" {
		return []problem{{Resource: "PullRequest", Code: "invalid", Field: "head"}}
	}
	for _, other := range s.pulls() {
		if other.Number != pull.Number && other.State == "open" && !other.fork && other.Head == pull.Head && other.Base == pull.Base {
			return pullProblem("A pull request already exists for " + owner + ":" + pull.Head + ".")
		}
	}
	common, err := s.git(nil, "merge-base", base, head)
	if err != nil {
		return pullProblem("The " + pull.Head + " branch has no history in common with " + pull.Base)
	}
	if strings.TrimSpace(common) == head {
		return pullProblem("No commits between " + pull.Base + " and " + pull.Head)
	}
	return nil
}
