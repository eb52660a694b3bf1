package githubtest_test

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-github/v66/github"

	"github.com/surehand-dev/surehand/internal/githubtest"
	"github.com/surehand-dev/surehand/internal/openapitest"
)

// caller makes plain HTTP requests, below one address and with one token.
type caller struct {
	t           *testing.T
	base, token string
}

func newAPI(t *testing.T) (*githubtest.Server, caller) {
	s := newServer(t)
	openapitest.Check(t, s)
	return s, caller{t, s.APIURL + "/repos/" + s.Repository, s.Token(writer)}
}

// want sends a request such as "GET /pulls" and checks the status and parts of the reply.
func (c caller) want(request, body string, status int, parts ...string) (string, http.Header) {
	c.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	req, err := http.NewRequest(method, c.base+path, strings.NewReader(body))
	check(c.t, err)
	req.Header.Set("Content-Type", "application/json")
	if c.token != "" {
		req.Header.Set("Authorization", "Bearer "+c.token)
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	check(c.t, err)
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	check(c.t, err)
	if resp.StatusCode != status {
		c.t.Errorf("%s: status %d, want %d: %.300s", request, resp.StatusCode, status, reply)
	}
	for _, part := range parts {
		if !strings.Contains(string(reply), part) {
			c.t.Errorf("%s: no %s in %.600s", request, part, reply)
		}
	}
	return string(reply), resp.Header
}

func (c caller) with(token string) caller { return caller{c.t, c.base, token} }

func pullJSON(head, base, more string) string {
	return fmt.Sprintf(`{"title": "Fix", "head": %q, "base": %q%s}`, head, base, more)
}

func openPull(t *testing.T, s *githubtest.Server, api caller) {
	t.Helper()
	commit(t, s, "work", map[string]string{"a.txt": "1\n2\n"})
	api.want("POST /pulls", pullJSON("work", "main", `, "draft": true`), 201, `"additions":2`, `"commits":1`)
}

func TestTokensAndRateLimit(t *testing.T) {
	s, api := newAPI(t)
	api.want("GET ", "", 200, `"default_branch":"main"`)
	api.with("").want("GET ", "", 404)
	api.with("wrong").want("GET ", "", 401, "Bad credentials")
	caller{t, s.APIURL, api.token}.want("GET /repos/example/other", "", 404)
	reader := api.with(s.Token(map[string]string{"pull-requests": "read"}))
	reader.want("GET /pulls", "", 200, "[]")
	reader.want("POST /pulls", pullJSON("a", "b", ""), 403, "Resource not accessible by integration")
	reader.want("GET /contents/README.md", "", 403)
	_, header := reader.want("GET /actions/runs/1", "", 403)
	if got := header.Get("X-RateLimit-Remaining"); got != "994" {
		t.Errorf("remaining = %s", got)
	}
	for range 994 {
		reader.want("GET /pulls", "", 200)
	}
	reader.want("GET /pulls", "", 403, "rate limit exceeded")
}

func TestRoles(t *testing.T) {
	s, api := newAPI(t)
	for role, permission := range map[string]string{"admin": "admin", "maintain": "write", "write": "write", "triage": "read"} {
		s.SetRole("Developer", role)
		api.want("GET /collaborators/developer/permission", "", 200, `"permission":"`+permission, `"role_name":"`+role)
	}
	api.want("GET /collaborators/stranger/permission", "", 200, `"permission":"read"`)
}

func TestRefsAndContents(t *testing.T) {
	s, api := newAPI(t)
	sha := commit(t, s, oddBranch, map[string]string{"docs/a b.md": "text", "big": strings.Repeat("x", 1<<20+1)})
	at := "?ref=" + url.QueryEscape(oddBranch)
	api.want("GET /git/ref/heads/"+(&url.URL{Path: oddBranch}).EscapedPath(), "", 200, sha)
	api.want("GET /git/ref/heads/mai", "", 404)
	api.want("GET /git/ref/heads/main~0", "", 404)
	api.want("GET /contents/docs/a%20b.md"+at, "", 200, `"content":"dGV4dA==\n"`)
	api.want("GET /contents/docs?ref="+sha, "", 200, `"path":"docs/a b.md"`)
	api.want("GET /contents/big"+at, "", 200, `"encoding":"none"`)
	api.want("GET /contents/docs", "", 404)
	api.want("GET /contents/README.md?ref=--help", "", 404, "No commit found")

	c := newClone(t, s)
	check(t, os.Symlink("README.md", filepath.Join(c.dir, "link")))
	check(t, os.Symlink("missing", filepath.Join(c.dir, "dangling")))
	c.commit("a.txt", nil)
	c.must("push")
	api.want("GET /contents/link", "", 200, `"type":"file"`, "SGVsbG8K")
	api.want("GET /contents/dangling", "", 200, `"target":"missing"`)
}

func TestPullRequests(t *testing.T) {
	s, api := newAPI(t)
	openPull(t, s, api)
	commit(t, s, oddBranch, map[string]string{"b.txt": "b"})
	api.want("POST /pulls", pullJSON("example:work", "main", ""), 422, "A pull request already exists for example:work")
	api.want("POST /pulls", pullJSON("main", "work", ""), 422, "No commits between work and main")
	api.want("POST /pulls", pullJSON("missing", "main", ""), 422, `"field":"head"`)
	api.want("POST /pulls", pullJSON("work", "missing", ""), 422, `"field":"base"`)
	body := func(chars int) string { return `, "body": "` + strings.Repeat("修", chars) + `"` }
	api.want("POST /pulls", pullJSON("work", oddBranch, body(65537)), 422, "too long (maximum is 65536 characters)")
	s.AllowDrafts(false)
	api.want("POST /pulls", pullJSON("work", oddBranch, `, "draft": true`), 422, "Draft pull requests are not supported")
	s.AllowPullRequests(false)
	api.want("POST /pulls", pullJSON("work", oddBranch, ""), 403, "not permitted to create")
	s.AllowPullRequests(true)
	api.want("POST /pulls", pullJSON("work", oddBranch, body(65536)), 201)

	api.want("PATCH /pulls/2", `{"state": "closed", "body": "New"}`, 200)
	api.want("GET /pulls/1", "", 200, commit(t, s, "work", nil))
	api.want("GET /pulls/3", "", 404)
	for query, want := range map[string]int{
		"head=example:work": 1, "head=example:work&state=all": 2, "head=example:other": 0, "head=other": 1, "state=closed&base=main": 0,
	} {
		if reply, _ := api.want("GET /pulls?"+query, "", 200); strings.Count(reply, `"diff_url"`) != want {
			t.Errorf("%s: want %d pull requests", query, want)
		}
	}
	want := githubtest.PullRequest{Number: 2, Title: "Fix", Body: "New", Head: "work", Base: oddBranch, State: "closed", URL: s.URL + "/example/project/pull/2"}
	if got := s.PullRequests(); len(got) != 2 || got[1] != want {
		t.Errorf("PullRequests = %+v", got)
	}
}

func TestDraftMutations(t *testing.T) {
	s, api := newAPI(t)
	openPull(t, s, api)
	graph := caller{t, s.APIURL, api.token}
	const ready = `{"query": "mutation($id: ID!) { markPullRequestReadyForReview(input: {pullRequestId: $id}) { clientMutationId } }", "variables": {"id": "%s"}}`
	const draft = `{"query": "mutation($in: ConvertPullRequestToDraftInput!) { convertPullRequestToDraft(input: $in) { clientMutationId } }", "variables": {"in": {"pullRequestId": "PR_1"}}}`
	api.want("PATCH /pulls/1", `{"draft": false}`, 200, `"draft":true`, `"node_id":"PR_1"`)
	graph.want("POST /graphql", fmt.Sprintf(ready, "1"), 200, "NOT_FOUND")
	graph.with(s.Token(nil)).want("POST /graphql", fmt.Sprintf(ready, "PR_1"), 200, "FORBIDDEN")
	graph.want("POST /graphql", `{"query": "{ viewer { login } }"}`, 200, `{"data":{"viewer":{"login":"github-actions[bot]"}}}`)
	graph.want("POST /graphql", fmt.Sprintf(ready, "PR_1"), 200)
	api.want("GET /pulls/1", "", 200, `"draft":false`)
	graph.want("POST /graphql", draft, 200)
	api.want("GET /pulls/1", "", 200, `"draft":true`)
}

func TestCommentsArePaged(t *testing.T) {
	s, api := newAPI(t)
	openPull(t, s, api)
	for i := range 105 {
		api.want("POST /issues/1/comments", fmt.Sprintf(`{"body": "%d"}`, i), 201, `"type":"Bot"`)
	}
	api.want("POST /issues/1/comments", `{"body": " "}`, 422)
	api.want("POST /issues/2/comments", `{"body": "a"}`, 404)
	last := fmt.Sprint("PATCH /issues/comments/", s.Comments(1)[104].ID)
	api.want(last, `{"body": "`+strings.Repeat("a", 65537)+`"}`, 422, "Body is too long")
	api.want(last, `{"body": "edited"}`, 200)

	client := github.NewClient(nil).WithAuthToken(api.token)
	client.BaseURL, _ = url.Parse(s.APIURL + "/")
	for _, test := range []struct{ perPage, page, count, next int }{{0, 0, 30, 2}, {500, 1, 100, 2}, {100, 2, 5, 0}, {100, 9, 0, 0}} {
		options := &github.IssueListCommentsOptions{ListOptions: github.ListOptions{PerPage: test.perPage, Page: test.page}}
		comments, resp, err := client.Issues.ListComments(t.Context(), "example", "project", 1, options)
		check(t, err)
		if len(comments) != test.count || resp.NextPage != test.next {
			t.Errorf("%+v: %d comments, next page %d", test, len(comments), resp.NextPage)
		}
	}
	if got := s.Comments(1); len(got) != 105 || got[104].Body != "edited" {
		t.Errorf("Comments = %v", got)
	}
}

func TestRunsAndTheirArtifacts(t *testing.T) {
	s, api := newAPI(t)
	id := s.StartRun().ID
	run := fmt.Sprint("GET /actions/runs/", id)
	s.PutArtifact(id, "state", []byte("old"))
	s.PutArtifact(id, "state", []byte("new"))
	s.FinishRun(id, "cancelled")
	api.want(run, "", 200, `"status":"completed"`, `"conclusion":"cancelled"`)
	s.Rerun(id, false)
	api.want(run, "", 200, `"status":"in_progress"`, `"run_attempt":2`)
	api.want(run+"/artifacts", "", 200, `"total_count":1`)
	api.want(run+"/artifacts?name=other", "", 200, `"total_count":0`)

	download := fmt.Sprintf("GET /actions/artifacts/%d/zip", s.Artifacts(id)[0].ID)
	_, header := api.want(download, "", 302)
	blob := caller{t: t, base: header.Get("Location")}
	blob.want("GET ", "", 200, "new")
	blob.want("GET x", "", 403)
	blob.with(api.token).want("GET ", "", 401)
	s.ExpireArtifacts(id)
	api.want(run+"/artifacts", "", 200, `"expired":true`)
	api.want(download, "", 410)
	s.Rerun(id, true)
	api.want(download, "", 404)
}

func TestDispatch(t *testing.T) {
	s, api := newAPI(t)
	commit(t, s, "main", map[string]string{
		".github/workflows/task.yml": "on:\n  workflow_dispatch:\n    inputs:\n      task: {required: true}\n",
		".github/workflows/bare.yml": "on:\n  workflow_dispatch:\n",
		".github/workflows/push.yml": "on: [push]\n",
	})
	dispatch := func(file string) string { return "POST /actions/workflows/" + file + "/dispatches" }
	api.want(dispatch("none.yml"), `{"ref": "main"}`, 404)
	api.want(dispatch("push.yml"), `{"ref": "main"}`, 422, "does not have 'workflow_dispatch' trigger")
	api.want(dispatch("task.yml"), `{"ref": "other"}`, 422, "No ref found")
	api.want(dispatch("task.yml"), `{"ref": "main"}`, 422, "Required input 'task'")
	api.want(dispatch("task.yml"), `{"ref": "main", "inputs": {"foo": "a"}}`, 422, `Unexpected inputs provided: [\"foo\"]`)
	api.want(dispatch("task.yml"), `{"ref": "main", "inputs": {"task": "a"}}`, 204)
	api.want(dispatch("bare.yml"), `{"ref": "main"}`, 204)
	if got := s.Dispatches(); len(got) != 2 || got[0].Inputs["task"] != "a" || got[1].Run.ID == got[0].Run.ID {
		t.Errorf("Dispatches = %+v", got)
	}
}
