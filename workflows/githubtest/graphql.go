package githubtest

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// draftMutation finds the mutation's name and where its pull request's id is:
// in a variable that holds the input, in one that holds the id, or in a literal.
var draftMutation = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*mutation\b[^{]*\{\s*(markPullRequestReadyForReview|convertPullRequestToDraft)` +
		`\s*\(\s*input\s*:\s*(?:\$(\w+)|\{\s*pullRequestId\s*:\s*(?:\$(\w+)|"([^"]*)")\s*\})\s*\)\s*\{`)
})

// graphQL knows the two mutations that REST lacks. As on GitHub, a refusal has the status 200.
func (s *Server) graphQL(c call) reply {
	var request struct {
		Query     string
		Variables map[string]json.RawMessage
	}
	if json.Unmarshal(c.body, &request) != nil {
		return unparsable()
	}
	match := draftMutation().FindStringSubmatch(request.Query)
	if match == nil || strings.Count(request.Query, "{") != strings.Count(request.Query, "}") {
		return reply{http.StatusOK, object{"errors": []object{{
			"message": "The stand-in knows only markPullRequestReadyForReview and convertPullRequestToDraft.",
		}}}}
	}
	mutation := match[1]
	input := struct{ PullRequestID string }{match[4]}
	// A variable that is absent or of the wrong type leaves an id that names nothing.
	_ = json.Unmarshal(request.Variables[match[2]], &input)
	_ = json.Unmarshal(request.Variables[match[3]], &input.PullRequestID)

	refuse := func(kind, message string) reply {
		return reply{http.StatusOK, object{
			"data":   object{mutation: nil},
			"errors": []object{{"type": kind, "path": []string{mutation}, "message": message}},
		}}
	}
	index := slices.IndexFunc(s.pulls, func(pull *pullRequest) bool { return pullNodeID(pull) == input.PullRequestID })
	draft := mutation == "convertPullRequestToDraft"
	switch {
	case index < 0:
		return refuse("NOT_FOUND", "Could not resolve to a node with the global id of '"+input.PullRequestID+"'")
	case !c.granted.allow("pull-requests=write") || !c.granted.allow("contents=write"):
		return refuse("FORBIDDEN", notAccessible)
	case draft && s.draftsRefused:
		return refuse("UNPROCESSABLE", noDrafts)
	}
	pull := s.pulls[index]
	pull.Draft = draft
	return reply{http.StatusOK, object{"data": object{mutation: object{
		"clientMutationId": nil,
		"pullRequest":      object{"id": pullNodeID(pull), "number": pull.Number, "isDraft": draft},
	}}}}
}
