package githubtest

import (
	"fmt"
	"net/http"
	"strings"
	"time"
)

// topic is an issue or a pull request. They share one series of numbers, and an issue has no Head or Base.
type topic struct {
	PullRequest
	author            string
	created, updated  time.Time // only a label moves updated
	history           []historyStep
	labels, reviewers []string
	headSHA, baseSHA  string // last seen, for when a branch has been deleted
	mergeSHA          string
	fork, forkGone    bool
}

func (t *topic) isPull() bool { return t.Head != "" }

func (t *topic) id() int64 { return 1<<32 + int64(t.Number) }

func (t *topic) either(issue, pull string) string {
	if t.isPull() {
		return pull
	}
	return issue
}

func (t *topic) nodeID() string { return fmt.Sprint(t.either("I_", "PR_"), t.Number) }

// scope is the permission that guards the topic's conversation.
func (t *topic) scope() string { return t.either("issues", "pull-requests") }

func (t *topic) headOwner() string {
	if t.fork {
		return t.author
	}
	return owner
}

// nextTopic numbers a topic, which the caller may then add.
func (s *Server) nextTopic(author string, content PullRequest) *topic {
	t := &topic{PullRequest: content, author: author, created: time.Now()}
	t.updated = t.created
	t.Number, t.State = len(s.topics)+1, "open"
	t.URL = fmt.Sprintf("%s/%s/%d", s.repoPage(), t.either("issues", "pull"), t.Number)
	return t
}

func (s *Server) topic(number int64) *topic {
	if number < 1 || number > int64(len(s.topics)) {
		return nil
	}
	return s.topics[number-1]
}

func (s *Server) mustTopic(number int) *topic {
	return must(s.topic(int64(number)), "issue or pull request", number)
}

func (s *Server) mustPull(number int) *topic {
	return must(s.pull(int64(number)), "pull request", number)
}

func (s *Server) onTopic(level string, handle func(call, *topic) reply) func(call) reply {
	return func(c call) reply {
		t := s.topic(c.number("number"))
		if t == nil {
			return notFound()
		}
		return c.needing(t.scope()+"="+level, func(c call) reply { return handle(c, t) })
	}
}

// authored gives the members that name who wrote something. The association says nothing about permission.
func (s *Server) authored(login string) object {
	association := "NONE"
	if s.roles[strings.ToLower(login)] != "" {
		association = "COLLABORATOR"
	}
	return object{"user": s.userObject(login), "author_association": association}
}

func (s *Server) topicObject(t *topic) object {
	body := object{
		"id": t.id(), "node_id": t.nodeID(), "number": t.Number, "title": t.Title, "body": orNull(t.Body), "state": t.State,
		"html_url": t.URL, "locked": false, "labels": s.labelObjects(t), "assignees": []object{},
	}.
		with(s.authored(t.author)).
		fill(nil, "assignee milestone active_lock_reason closed_at").
		with(object{"created_at": timestamp(t.created), "updated_at": timestamp(t.updated)})
	if t.State == "closed" {
		body["closed_at"] = timestamp(t.created)
	}
	return body
}

func (s *Server) getIssue(_ call, t *topic) reply { return reply{http.StatusOK, s.issueObject(t)} }

// issueObject is an issue, or a pull request seen as one.
func (s *Server) issueObject(t *topic) object {
	api := fmt.Sprintf("%s/issues/%d", s.repoAPI(), t.Number)
	body := s.topicObject(t).links(api, "labels comments events").with(object{
		"url": api, "repository_url": s.repoAPI(), "comments": len(s.commentsOn(t.Number)), "reactions": s.reactionCounts(api, t.id()),
	})
	if t.isPull() {
		body.with(object{"draft": t.Draft, "pull_request": object{
			"url": s.pullAPI(t), "html_url": t.URL, "diff_url": t.URL + ".diff", "patch_url": t.URL + ".patch", "merged_at": t.mergedAt(),
		}})
	}
	return body
}

func (t *topic) mergedAt() any {
	if t.mergeSHA == "" {
		return nil
	}
	return timestamp(t.created)
}

func (s *Server) pullAPI(pull *topic) string {
	return fmt.Sprintf("%s/pulls/%d", s.repoAPI(), pull.Number)
}

// pullSummary is a pull request as lists show it.
func (s *Server) pullSummary(pull *topic) object {
	s.follow(pull)
	side := func(login, branch, sha string) object {
		return object{"label": login + ":" + branch, "ref": branch, "sha": sha, "user": s.userObject(login), "repo": s.repositoryObject()}
	}
	head := side(pull.headOwner(), pull.Head, pull.headSHA)
	switch {
	case pull.forkGone:
		head["repo"] = nil
	case pull.fork:
		head["repo"] = s.repositoryObject().with(object{
			"id": 2, "node_id": "R_2", "full_name": pull.author + "/" + repoName, "owner": s.userObject(pull.author), "fork": true,
		})
	}
	people := []object{}
	for _, reviewer := range pull.reviewers {
		if !strings.Contains(reviewer, "/") {
			people = append(people, s.userObject(reviewer))
		}
	}
	api := s.pullAPI(pull)
	return s.topicObject(pull).links(api, "issue comments commits statuses review_comment review_comments").with(object{
		"draft": pull.Draft, "head": head, "base": side(owner, pull.Base, pull.baseSHA),
		"url": api, "diff_url": pull.URL + ".diff", "patch_url": pull.URL + ".patch",
		"auto_merge": nil, "merged_at": pull.mergedAt(), "merge_commit_sha": orNull(pull.mergeSHA),
		"requested_reviewers": people, "requested_teams": []object{},
		"_links": object{}.fill(object{"href": api}, "self html issue comments commits statuses review_comment review_comments"),
	})
}

func (s *Server) pullReply(status int, pull *topic) reply {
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
		"comments": len(s.commentsOn(pull.Number)), "review_comments": len(s.lineCommentsOn(pull)),
		"merged": pull.mergeSHA != "", "merged_by": nil, "mergeable": nil, "mergeable_state": "unknown", "maintainer_can_modify": false,
	})}
}
