package githubtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

const maxComments = 2500

// Comment is a comment in a conversation or in a review thread.
type Comment struct {
	ID     int64
	Author string // a login
	Body   string
}

type comment struct {
	Comment
	topic            *topic
	created, updated time.Time
	edited           bool
	// Only a line comment has these.
	thread *thread
	review *review
}

func (c *comment) nodeID() string {
	if c.thread != nil {
		return fmt.Sprint("PRRC_", c.ID)
	}
	return fmt.Sprint("IC_", c.ID)
}

// Comments returns the conversation of the issue or pull request with this number, oldest first.
func (s *Server) Comments(number int) []Comment {
	s.mu.Lock()
	defer s.mu.Unlock()
	return exported(s.commentsOn(number))
}

func exported(comments []*comment) (list []Comment) {
	for _, c := range comments {
		list = append(list, c.Comment)
	}
	return list
}

// AddOldComments adds comments that were written a day ago, and sends no events.
func (s *Server) AddOldComments(number int, author string, count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range count {
		c := s.addComment(s.mustTopic(number), author, fmt.Sprint("Comment ", i+1))
		c.created = c.created.AddDate(0, 0, -1)
		c.updated = c.created
	}
}

// DeleteComment removes a comment of either kind. A thread is gone with its last comment.
func (s *Server) DeleteComment(id int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	target := s.mustComment(id)
	s.comments = slices.DeleteFunc(s.comments, func(c *comment) bool { return c == target })
}

func (s *Server) addComment(t *topic, author, body string) *comment {
	now := time.Now()
	c := &comment{Comment: Comment{s.newID(), author, body}, topic: t, created: now, updated: now}
	s.comments = append(s.comments, c)
	return c
}

func (s *Server) comment(id int64) *comment {
	return first(s.comments, func(c *comment) bool { return c.ID == id })
}

func (s *Server) mustComment(id int64) *comment { return must(s.comment(id), "comment", id) }

func (s *Server) commentsOn(number int) []*comment {
	return where(s.comments, func(c *comment) bool { return c.topic.Number == number && c.thread == nil })
}

func (s *Server) onComment(level string, handle func(call, *comment) reply) func(call) reply {
	return func(c call) reply {
		target := s.comment(c.number("id"))
		if target == nil || target.thread != nil {
			return notFound()
		}
		return c.needing(target.topic.scope()+"="+level, func(c call) reply { return handle(c, target) })
	}
}

func (s *Server) getComment(_ call, target *comment) reply {
	return reply{http.StatusOK, s.commentObject(target)}
}

func (s *Server) listComments(c call, t *topic) reply {
	return s.pageSince(c, s.commentsOn(t.Number), s.commentObject)
}

// pageSince lists the comments that were last changed at or after the call's "since".
func (s *Server) pageSince(c call, comments []*comment, render func(*comment) object) reply {
	if text := c.URL.Query().Get("since"); text != "" {
		since, err := time.Parse(time.RFC3339, text)
		if err != nil {
			return failure(http.StatusUnprocessableEntity, "The since parameter needs to be in ISO 8601 format: YYYY-MM-DDTHH:MM:SSZ")
		}
		comments = where(comments, func(c *comment) bool { return !c.updated.Truncate(time.Second).Before(since) })
	}
	return reply{http.StatusOK, page(s, c, comments, render)}
}

func (s *Server) createComment(c call, t *topic) reply {
	if len(s.commentsOn(t.Number)) >= maxComments {
		return failure(http.StatusForbidden, "Commenting is disabled on issues with more than 2500 comments")
	}
	return c.withBody("IssueComment", func(body string) reply {
		return reply{http.StatusCreated, s.commentObject(s.addComment(t, c.login, body))}
	})
}

func (s *Server) updateComment(c call, target *comment) reply {
	return c.withBody("IssueComment", func(body string) reply {
		target.edit(body)
		return reply{http.StatusOK, s.commentObject(target)}
	})
}

func (c *comment) edit(body string) { c.Body, c.updated, c.edited = body, time.Now(), true }

// withBody passes on the text of a comment, if GitHub would take it.
func (c call) withBody(resource string, accept func(body string) reply) reply {
	var request struct{ Body *string }
	switch {
	case json.Unmarshal(c.body, &request) != nil:
		return unparsable()
	case request.Body == nil:
		return notSupplied("body")
	case strings.TrimSpace(*request.Body) == "":
		return invalid(problem{resource, "unprocessable", "data", "Body cannot be blank"})
	}
	if problems := tooLong(resource, "Body", *request.Body, maxBodyChars); problems != nil {
		return invalid(problems...)
	}
	return accept(*request.Body)
}

// commonObject has what both kinds of comment have.
func (s *Server) commonObject(c *comment, api, anchor string) object {
	api = fmt.Sprint(s.repoAPI(), api, c.ID)
	return s.authored(c.Author).with(object{
		"id": c.ID, "node_id": c.nodeID(), "body": c.Body, "url": api, "html_url": fmt.Sprint(c.topic.URL, anchor, c.ID),
		"created_at": timestamp(c.created), "updated_at": timestamp(c.updated), "reactions": s.reactionCounts(api, c.ID),
	})
}

func (s *Server) commentObject(c *comment) object {
	return s.commonObject(c, "/issues/comments/", "#issuecomment-").with(object{
		"issue_url": fmt.Sprintf("%s/issues/%d", s.repoAPI(), c.topic.Number), "performed_via_github_app": nil,
	})
}
