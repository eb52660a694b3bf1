package githubtest

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
)

// Review is what a person says about a pull request.
type Review struct {
	Author, Body string
	State        string // "commented" if empty, "approved", "changes_requested", or "pending" for one not yet submitted
	Comments     []LineComment
}

// LineComment starts a thread on a line of the new file that is in the diff, or on the whole file if Line is 0.
type LineComment struct {
	Path string
	Line int
	Body string
}

type review struct {
	Review
	id     int64
	pull   *topic
	commit string
	edited bool
}

func (r *review) pending() bool { return r.State == "pending" }

func (r *review) visibleTo(login string) bool { return !r.pending() || r.Author == login }

func (r *review) nodeID() string { return fmt.Sprint("PRR_", r.id) }

// SubmitReview returns the review's event, and then one for each line comment. A pending review sends none.
func (s *Server) SubmitReview(number int, content Review) ([]Event, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	pull := s.mustPull(number)
	s.follow(pull)
	var threads []*thread
	for _, c := range content.Comments {
		hunk, err := s.hunkUpTo(pull, c.Path, c.Line)
		if err != nil {
			return nil, err
		}
		threads = append(threads, &thread{id: s.newID(), pull: pull, path: c.Path, line: c.Line, hunk: hunk, commit: pull.headSHA})
	}
	r := s.addReview(pull, content)
	for i, t := range threads {
		s.addLineComment(t, r, content.Comments[i].Body)
	}
	return s.reviewEvents(r), nil
}

// EditReview replaces a review's body.
func (s *Server) EditReview(id int64, actor, body string) Event {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := must(s.review(id), "review", id)
	changes := object{"body": object{"from": r.Body}}
	r.Body, r.edited = body, true
	return s.reviewEvent("edited", actor, r, object{"changes": changes, "pull_request": s.pullSummary(r.pull)})
}

func (s *Server) addReview(pull *topic, content Review) *review {
	content.State = cmp.Or(content.State, "commented")
	r := &review{Review: content, id: s.newID(), pull: pull, commit: pull.headSHA}
	s.reviews = append(s.reviews, r)
	return r
}

func (s *Server) review(id int64) *review {
	return first(s.reviews, func(r *review) bool { return r.id == id })
}

func (s *Server) commentsOf(r *review) []*comment {
	return where(s.comments, func(c *comment) bool { return c.review == r })
}

func (s *Server) reviewEvents(r *review) []Event {
	if r.pending() {
		return nil
	}
	pull := s.pullSummary(r.pull)
	events := []Event{s.reviewEvent("submitted", r.Author, r, object{"pull_request": pull})}
	for _, c := range s.commentsOf(r) {
		events = append(events, s.lineCommentEvent("created", r.Author, c, object{"pull_request": pull}))
	}
	return events
}

// reviewEvent differs from REST: the state is in lower case, and an empty body is null.
func (s *Server) reviewEvent(action, actor string, r *review, payload object) Event {
	payload["review"] = s.reviewObject(r).with(object{"state": r.State, "body": orNull(r.Body)})
	return s.event("pull_request_review", action, actor, r.pull, r.id, payload)
}

func (s *Server) getReview(c call) reply {
	r := s.review(c.number("id"))
	if r == nil || r.pull != s.pull(c.number("number")) || !r.visibleTo(c.login) {
		return notFound()
	}
	return reply{http.StatusOK, s.reviewObject(r)}
}

func (s *Server) reviewObject(r *review) object {
	html := fmt.Sprint(r.pull.URL, "#pullrequestreview-", r.id)
	return s.authored(r.Author).with(object{
		"id": r.id, "node_id": r.nodeID(), "body": r.Body, "state": strings.ToUpper(r.State), "commit_id": r.commit,
		"html_url": html, "pull_request_url": s.pullAPI(r.pull), "submitted_at": timestamp(s.started),
		"_links": object{"html": object{"href": html}, "pull_request": object{"href": s.pullAPI(r.pull)}},
	})
}
