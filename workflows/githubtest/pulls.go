package githubtest

import (
	"cmp"
	"encoding/json"
	"fmt"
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

type pullRequest struct {
	PullRequest
	headSHA, baseSHA string // last seen, for when a branch has been deleted
}

// PullRequests returns all pull requests, oldest first.
func (s *Server) PullRequests() []PullRequest {
	s.mu.Lock()
	defer s.mu.Unlock()
	var pulls []PullRequest
	for _, pull := range s.pulls {
		pulls = append(pulls, pull.PullRequest)
	}
	return pulls
}

func (s *Server) pull(number int64) *pullRequest {
	if number < 1 || number > int64(len(s.pulls)) {
		return nil
	}
	return s.pulls[number-1]
}

func (s *Server) listPulls(c call) reply {
	query := c.URL.Query()
	state := cmp.Or(query.Get("state"), "open")
	// GitHub ignores a head without its owner, and so lists everything.
	headOwner, head, byHead := strings.Cut(query.Get("head"), ":")
	var found []*pullRequest
	for _, pull := range s.pulls {
		if (state == "all" || state == pull.State) &&
			(!byHead || strings.EqualFold(headOwner, owner) && head == pull.Head) &&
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
	case s.pullsForbidden:
		return failure(http.StatusForbidden, "GitHub Actions is not permitted to create or approve pull requests.")
	case !c.granted.allow("contents=read"):
		return invalid(pullProblem("not all refs are readable")...)
	case request.Draft && s.draftsRefused:
		return invalid(pullProblem(noDrafts)...)
	}
	number := len(s.pulls) + 1
	pull := &pullRequest{PullRequest: PullRequest{
		Number: number, Title: request.Title, Body: request.Body, Draft: request.Draft, State: "open",
		Head: strings.TrimPrefix(request.Head, owner+":"), Base: request.Base,
		URL: fmt.Sprintf("%s/pull/%d", s.repoPage(), number),
	}}
	if problems := append(textProblems(pull), s.branchProblems(pull)...); problems != nil {
		return invalid(problems...)
	}
	s.pulls = append(s.pulls, pull)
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

func textProblems(pull *pullRequest) []problem {
	if strings.TrimSpace(pull.Title) == "" {
		return []problem{{Resource: "PullRequest", Code: "missing_field", Field: "title"}}
	}
	return append(tooLong("Issue", "title", pull.Title, maxTitleChars), tooLong("Issue", "body", pull.Body, maxBodyChars)...)
}

func (s *Server) branchProblems(pull *pullRequest) []problem {
	head, base := s.branchTip(pull.Head), s.branchTip(pull.Base)
	if base == "" {
		return []problem{{Resource: "PullRequest", Code: "invalid", Field: "base"}}
	}
	if head == "" {
		return []problem{{Resource: "PullRequest", Code: "invalid", Field: "head"}}
	}
	for _, other := range s.pulls {
		if other.Number != pull.Number && other.State == "open" && other.Head == pull.Head && other.Base == pull.Base {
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

func pullNodeID(pull *pullRequest) string { return fmt.Sprintf("PR_%d", pull.Number) }

// pullSummary is a pull request as lists show it.
func (s *Server) pullSummary(pull *pullRequest) object {
	if pull.State == "open" {
		pull.headSHA = cmp.Or(s.branchTip(pull.Head), pull.headSHA)
		pull.baseSHA = cmp.Or(s.branchTip(pull.Base), pull.baseSHA)
	}
	side := func(branch, sha string) object {
		return object{"label": owner + ":" + branch, "ref": branch, "sha": sha, "user": s.userObject(owner), "repo": s.repositoryObject()}
	}
	api := fmt.Sprintf("%s/pulls/%d", s.repoAPI(), pull.Number)
	summary := object{
		"id": 1<<32 + int64(pull.Number), "node_id": pullNodeID(pull), "number": pull.Number,
		"title": pull.Title, "state": pull.State, "draft": pull.Draft, "locked": false, "labels": []object{},
		"user": s.userObject(botLogin), "author_association": "NONE",
		"head": side(pull.Head, pull.headSHA), "base": side(pull.Base, pull.baseSHA),
		"url": api, "html_url": pull.URL, "diff_url": pull.URL + ".diff", "patch_url": pull.URL + ".patch",
		"_links": object{}.fill(object{"href": api}, "self html issue comments commits statuses review_comment review_comments"),
	}.
		links(api, "issue comments commits statuses review_comment review_comments").
		fill(nil, "body assignee milestone auto_merge closed_at merged_at merge_commit_sha").
		fill(timestamp(s.started), "created_at updated_at")
	if pull.Body != "" {
		summary["body"] = pull.Body
	}
	if pull.State == "closed" {
		summary["closed_at"] = timestamp(s.started)
	}
	return summary
}

func (s *Server) pullReply(status int, pull *pullRequest) reply {
	summary := s.pullSummary(pull)
	commits, err := s.git(nil, "rev-list", pull.baseSHA+".."+pull.headSHA)
	if err != nil {
		return broken(err)
	}
	stat, _ := s.git(nil, "diff", "--numstat", pull.baseSHA+"..."+pull.headSHA) // empty without common history
	var additions, deletions int
	for line := range strings.Lines(stat) {
		var added, deleted int
		_, _ = fmt.Sscan(line, &added, &deleted) // a binary file has dashes, and counts as no lines
		additions, deletions = additions+added, deletions+deleted
	}
	return reply{status, summary.with(object{
		"commits": strings.Count(commits, "\n"), "changed_files": strings.Count(stat, "\n"),
		"additions": additions, "deletions": deletions,
		"comments": len(s.commentsOn(pull.Number)), "review_comments": 0,
		"merged": false, "merged_by": nil, "mergeable": nil, "mergeable_state": "unknown", "maintainer_can_modify": false,
	})}
}
