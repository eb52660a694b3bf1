package githubtest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/internal/githubtest"
	"github.com/surehand-dev/surehand/internal/openapitest"
)

func TestEvents(t *testing.T) {
	s := newServer(t)
	want := func(event githubtest.Event, name, ref string, parts ...string) githubtest.Event {
		t.Helper()
		openapitest.CheckEvent(t, event)
		if event.Name != name || event.Ref != ref {
			t.Errorf("got %s at %s, want %s at %s", event.Name, event.Ref, name, ref)
		}
		for _, part := range parts {
			if !strings.Contains(string(event.Payload), part) {
				t.Errorf("%s has no %s", name, part)
			}
		}
		return event
	}
	made := func(event githubtest.Event, err error) githubtest.Event {
		t.Helper()
		check(t, err)
		return event
	}
	const main, merge = "refs/heads/main", "refs/pull/2/merge"
	want(s.OpenIssue("reporter", "It leaks", ""), "issues", main, `"body":null`, `"number":1`)
	want(s.EditIssue(1, "reporter", "It leaks", "Badly"), "issues", main, `"changes":{"body":{"from":""}}`)
	want(s.AddLabel(1, "writer", "bug"), "issues", main, `"action":"labeled"`, `"name":"bug"`)
	comment := want(s.AddComment(1, "helper[bot]", "Hello"), "issue_comment", main, `"type":"Bot"`)
	want(s.EditComment(comment.ID, "writer", "Bye"), "issue_comment", main, `"from":"Hello"`)
	want(s.CloseIssue(1, "writer"), "issues", main, `"state":"closed"`)

	commit(t, s, "work", map[string]string{"a.txt": "1\n2\n"})
	want(made(s.OpenPull("writer", "work", "main", "Add a.txt", "")), "pull_request", merge, `"number":2`)
	want(s.AddComment(2, "writer", "Hello"), "issue_comment", main, `"pull_request":{`)
	review := githubtest.Review{Author: "reviewer", Comments: []githubtest.LineComment{{Path: "a.txt", Line: 3, Body: "Why?"}}}
	if _, err := s.SubmitReview(2, review); err == nil {
		t.Error("a comment outside the diff was accepted")
	}
	review.Comments[0].Line = 2
	events, err := s.SubmitReview(2, review)
	check(t, err)
	want(events[0], "pull_request_review", merge, `"state":"commented"`)
	want(events[1], "pull_request_review_comment", merge, fmt.Sprint(`"pull_request_review_id":`, events[0].ID), `"line":2`)
	want(s.ReplyInThread(events[1].ID, "writer", "Because")[1], "pull_request_review_comment", merge, fmt.Sprint(`"in_reply_to_id":`, events[1].ID))
	want(s.EditComment(events[1].ID, "reviewer", "How?"), "pull_request_review_comment", merge, `"from":"Why?"`)
	want(s.EditReview(events[0].ID, "reviewer", "Notes"), "pull_request_review", merge, `"body":"Notes"`)
	want(made(s.MergePull(2, "writer")), "pull_request", main, `"merged":true`)
	want(made(s.OpenForkPull("stranger", "main", "Mine", map[string]string{"b": "b"})), "pull_request", "refs/pull/3/merge", `"full_name":"stranger/project"`)

	if again := s.Rerun(s.StartRunFor(events[0]).ID, true); again.Actor != "reviewer" || again.Event.ID != events[0].ID {
		t.Errorf("the re-run is of %+v", again)
	}
}

func TestGraphQLChecksQueries(t *testing.T) {
	s, api := newAPI(t)
	openPull(t, s, api)
	graph := caller{t, s.APIURL, api.token}
	const pull = `{ repository(owner: "example", name: "project") { pullRequest(number: 1) { %s } } }`
	for query, want := range map[string]string{
		fmt.Sprintf(pull, "n: number"):                                              `{"data":{"repository":{"pullRequest":{"n":1}}}}`,
		fmt.Sprintf(pull, "colour"):                                                 "Cannot query field",
		fmt.Sprintf(pull, "reviewThreads { nodes { id } }"):                         "MISSING_PAGINATION_BOUNDARIES",
		fmt.Sprintf(pull, "reviewThreads(first: 101) { nodes { id } }"):             "EXCESSIVE_PAGINATION",
		fmt.Sprintf(pull, `reviewThreads(first: 1, after: "") { nodes { id } }`):    "INVALID_CURSOR_ARGUMENTS",
		`query($id: ID!) { node(id: $id) { id } }`:                                  "must be defined",
		`query($id: ID) { viewer { login } }`:                                       "never used",
		`mutation { addReaction(input: {subjectId: "PR_1"}) { clientMutationId } }`: "content",
	} {
		graph.want("POST /graphql", fmt.Sprintf(`{"query": %q}`, query), 200, want)
	}
}

func TestWhatAnEventNamesCanBeFetched(t *testing.T) {
	s, api := newAPI(t)
	openPull(t, s, api)
	events, err := s.SubmitReview(1, githubtest.Review{Author: "reviewer", Comments: []githubtest.LineComment{{Path: "a.txt", Line: 2, Body: "Why?"}}})
	check(t, err)
	api.want(fmt.Sprint("GET /pulls/comments/", events[1].ID), "", 200, `"body":"Why?"`)
	api.want(fmt.Sprint("GET /pulls/comments/", s.AddComment(1, "writer", "Hello").ID), "", 404)
	api.want("GET /issues/1", "", 200, `"pull_request":{`)

	s.AddLabel(s.OpenIssue("reporter", "It leaks", "").Number, "writer", "bug")
	api.want("GET /issues/2", "", 200, `"title":"It leaks"`, `"name":"bug"`)
	api.want("GET /issues/2/events", "", 200, `"event":"labeled"`, `"login":"writer"`)
	api.with(s.Token(map[string]string{"pull-requests": "read"})).want("GET /issues/2", "", 403)
	api.want("GET /issues/3", "", 404)
}
