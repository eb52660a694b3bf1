package githubtest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

type thread struct {
	id                 int64
	pull               *topic
	path, hunk, commit string
	line               int
	resolved           bool
}

func (t *thread) nodeID() string { return fmt.Sprint("PRRT_", t.id) }

// ReplyInThread plays a person who answers the line comment with this ID. GitHub wraps the reply in a review without
// a body, so there are two events: the review's, then the comment's.
func (s *Server) ReplyInThread(id int64, author, body string) []Event {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.reviewEvents(s.addReply(s.mustThread(id), author, body).review)
}

// ResolveThread resolves the thread of the line comment with this ID. That starts no workflow.
func (s *Server) ResolveThread(id int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mustThread(id).resolved = true
}

// Replies returns all but the first comment in the thread of the line comment with this ID, oldest first.
func (s *Server) Replies(id int64) []Comment {
	s.mu.Lock()
	defer s.mu.Unlock()
	return exported(s.commentsIn(s.mustThread(id))[1:])
}

func (s *Server) mustThread(id int64) *thread {
	return must(s.mustComment(id).thread, "line comment", id)
}

func (s *Server) addLineComment(t *thread, r *review, body string) *comment {
	c := s.addComment(t.pull, r.Author, body)
	c.thread, c.review = t, r
	return c
}

func (s *Server) addReply(t *thread, author, body string) *comment {
	s.follow(t.pull)
	return s.addLineComment(t, s.addReview(t.pull, Review{Author: author}), body)
}

func (s *Server) commentsIn(t *thread) []*comment {
	return where(s.comments, func(c *comment) bool { return c.thread == t })
}

func (s *Server) lineCommentsOn(pull *topic) []*comment {
	return where(s.comments, func(c *comment) bool { return c.topic == pull && c.thread != nil && !c.review.pending() })
}

// threadsOn includes those of the viewer's own pending review.
func (s *Server) threadsOn(pull *topic, viewer string) (threads []*thread) {
	for _, c := range s.comments {
		if c.topic == pull && c.thread != nil && c.review.visibleTo(viewer) && !slices.Contains(threads, c.thread) {
			threads = append(threads, c.thread)
		}
	}
	return threads
}

func (s *Server) listLineComments(c call) reply {
	pull := s.pull(c.number("number"))
	if pull == nil {
		return notFound()
	}
	s.follow(pull)
	return s.pageSince(c, s.lineCommentsOn(pull), s.lineCommentObject)
}

func (s *Server) getLineComment(c call) reply {
	target := s.comment(c.number("id"))
	if target == nil || target.thread == nil || !target.review.visibleTo(c.login) {
		return notFound()
	}
	s.follow(target.topic)
	return reply{http.StatusOK, s.lineCommentObject(target)}
}

func (s *Server) createReply(c call) reply {
	parent := s.comment(c.number("id"))
	if parent == nil || !slices.Contains(s.lineCommentsOn(s.pull(c.number("number"))), parent) {
		return failure(http.StatusNotFound, "Parent comment not found")
	}
	if s.commentsIn(parent.thread)[0] != parent {
		return invalid(problem{Resource: "PullRequestReviewComment", Code: "invalid", Field: "in_reply_to"})
	}
	return c.withBody("PullRequestReviewComment", func(body string) reply {
		return reply{http.StatusCreated, s.lineCommentObject(s.addReply(parent.thread, c.login, body))}
	})
}

func (s *Server) lineCommentObject(c *comment) object {
	t := c.thread
	position := max(strings.Count(t.hunk, "\n"), 1)
	body := s.commonObject(c, "/pulls/comments/", "#discussion_r").fill(nil, "start_line original_start_line start_side")
	body.with(object{
		"pull_request_review_id": c.review.id, "pull_request_url": s.pullAPI(t.pull), "path": t.path, "diff_hunk": t.hunk,
		"commit_id": t.pull.headSHA, "original_commit_id": t.commit, "original_position": position, "side": "RIGHT", "subject_type": "file",
		"_links": object{"self": object{"href": body["url"]}, "html": object{"href": body["html_url"]}, "pull_request": object{"href": s.pullAPI(t.pull)}},
	})
	if t.line != 0 {
		body.with(object{"subject_type": "line", "original_line": t.line})
	}
	if line, _ := s.currentLine(t); line != 0 {
		body.with(object{"line": line, "position": position})
	}
	if top := s.commentsIn(t)[0]; top != c {
		body["in_reply_to_id"] = top.ID
	}
	return body
}
