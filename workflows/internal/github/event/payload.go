package event

import "github.com/google/go-github/v66/github"

// delivery is what the four payloads share.
type delivery interface {
	GetAction() string
	GetSender() *github.User
	GetRepo() *github.Repository
	GetInstallation() *github.Installation
}

// read returns what is particular to the payload's kind, and who wrote it. It returns nil for any other action than
// the first writing: a text can be edited later, and by someone else.
func read(payload delivery) (e *Event, writer *github.User) {
	switch p := payload.(type) {
	case *github.IssueCommentEvent:
		if comment := p.GetComment(); p.GetAction() == "created" {
			e, writer = onIssue(p.GetIssue()), comment.GetUser()
			e.ID, e.NodeID, e.Body, e.At = comment.GetID(), comment.GetNodeID(), comment.GetBody(), comment.GetCreatedAt().Time
		}
	case *github.PullRequestReviewCommentEvent:
		if comment := p.GetComment(); p.GetAction() == "created" {
			e, writer = onPull(p.GetPullRequest(), comment.GetPullRequestReviewID()), comment.GetUser()
			e.ID, e.NodeID, e.Body, e.At = comment.GetID(), comment.GetNodeID(), comment.GetBody(), comment.GetCreatedAt().Time
		}
	case *github.PullRequestReviewEvent:
		if review := p.GetReview(); p.GetAction() == "submitted" {
			e, writer = onPull(p.GetPullRequest(), review.GetID()), review.GetUser()
			e.ID, e.NodeID, e.Body, e.At = review.GetID(), review.GetNodeID(), review.GetBody(), review.GetSubmittedAt().Time
		}
	case *github.IssuesEvent:
		if issue := p.GetIssue(); p.GetAction() == "labeled" {
			e, writer = onIssue(issue), p.GetSender()
			e.NodeID, e.Label, e.At = issue.GetNodeID(), p.GetLabel().GetName(), issue.GetUpdatedAt().Time
		}
	}
	return e, writer
}

func onIssue(issue *github.Issue) *Event {
	return &Event{
		Number: issue.GetNumber(), Pull: issue.GetPullRequestLinks() != nil,
		Title: issue.GetTitle(), Description: issue.GetBody(), Author: issue.GetUser().GetLogin(),
	}
}

func onPull(pull *github.PullRequest, review int64) *Event {
	return &Event{
		Number: pull.GetNumber(), Pull: true, ReviewID: review,
		Title: pull.GetTitle(), Description: pull.GetBody(), Author: pull.GetUser().GetLogin(),
	}
}
