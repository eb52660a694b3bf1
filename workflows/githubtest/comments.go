package githubtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// Comment is a comment in a pull request's conversation.
type Comment struct {
	ID     int64
	Author string // a login
	Body   string
}

type comment struct {
	Comment
	number           int
	created, updated time.Time
}

// Comments returns the comments on the pull request with this number, oldest first.
func (s *Server) Comments(number int) []Comment {
	s.mu.Lock()
	defer s.mu.Unlock()
	var comments []Comment
	for _, c := range s.commentsOn(number) {
		comments = append(comments, c.Comment)
	}
	return comments
}

func (s *Server) commentsOn(number int) []*comment {
	var found []*comment
	for _, c := range s.comments {
		if c.number == number {
			found = append(found, c)
		}
	}
	return found
}

func (s *Server) listComments(c call) reply {
	pull := s.pull(c.number("number"))
	if pull == nil {
		return notFound()
	}
	return reply{http.StatusOK, page(s, c, s.commentsOn(pull.Number), s.commentObject)}
}

func (s *Server) createComment(c call) reply {
	pull := s.pull(c.number("number"))
	if pull == nil {
		return notFound()
	}
	created := &comment{Comment: Comment{ID: s.newID(), Author: botLogin}, number: pull.Number, created: time.Now()}
	answer := s.writeComment(c, created, http.StatusCreated)
	if answer.status == http.StatusCreated {
		s.comments = append(s.comments, created)
	}
	return answer
}

func (s *Server) updateComment(c call) reply {
	for _, existing := range s.comments {
		if existing.ID == c.number("id") {
			return s.writeComment(c, existing, http.StatusOK)
		}
	}
	return notFound()
}

func (s *Server) writeComment(c call, target *comment, status int) reply {
	var request struct{ Body *string }
	switch {
	case json.Unmarshal(c.body, &request) != nil:
		return unparsable()
	case request.Body == nil:
		return notSupplied("body")
	case strings.TrimSpace(*request.Body) == "":
		return invalid(problem{"IssueComment", "unprocessable", "data", "Body cannot be blank"})
	}
	if problems := tooLong("IssueComment", "Body", *request.Body, maxBodyChars); problems != nil {
		return invalid(problems...)
	}
	target.Body, target.updated = *request.Body, time.Now()
	return reply{status, s.commentObject(target)}
}

func (s *Server) commentObject(c *comment) object {
	return object{
		"id": c.ID, "node_id": fmt.Sprintf("IC_%d", c.ID), "body": c.Body,
		"user": s.userObject(c.Author), "author_association": "NONE",
		"url":        fmt.Sprintf("%s/issues/comments/%d", s.repoAPI(), c.ID),
		"issue_url":  fmt.Sprintf("%s/issues/%d", s.repoAPI(), c.number),
		"html_url":   fmt.Sprintf("%s/pull/%d#issuecomment-%d", s.repoPage(), c.number, c.ID),
		"created_at": timestamp(c.created), "updated_at": timestamp(c.updated),
	}
}
