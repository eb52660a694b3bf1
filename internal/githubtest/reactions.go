package githubtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

const reactionKinds = "+1 -1 laugh confused heart hooray rocket eyes"

type reaction struct {
	id             int64
	login, content string
}

// reactionServer keeps the reactions to issues, comments and reviews.
type reactionServer struct {
	*site
	bySubject map[int64][]reaction
}

// Reactions returns the reactions, such as "eyes", to the issue, comment or review with this ID, as an Event gives it.
func (s *reactionServer) Reactions(id int64) []string {
	defer s.lock()()
	return mapped(s.bySubject[id], func(r reaction) string { return r.content })
}

func (s *reactionServer) reactToTopic(c call, t *topic) reply { return s.createReaction(c, t.id()) }

func (s *reactionServer) reactToComment(c call, to *comment) reply { return s.createReaction(c, to.ID) }

func (s *reactionServer) createReaction(c call, subject int64) reply {
	var request struct{ Content string }
	if json.Unmarshal(c.body, &request) != nil {
		return unparsable()
	}
	if !slices.Contains(strings.Fields(reactionKinds), request.Content) {
		return invalid(problem{Resource: "Reaction", Code: "invalid", Field: "content"})
	}
	r, status := s.react(subject, c.login, request.Content)
	return reply{status, object{
		"id": r.id, "node_id": fmt.Sprint("REA_", r.id), "user": s.userObject(r.login), "content": r.content, "created_at": timestamp(s.started),
	}}
}

func (s *reactionServer) react(subject int64, login, content string) (r reaction, status int) {
	for _, r := range s.bySubject[subject] {
		if r.login == login && r.content == content {
			return r, http.StatusOK
		}
	}
	r = reaction{s.newID(), login, content}
	s.bySubject[subject] = append(s.bySubject[subject], r)
	return r, http.StatusCreated
}

func (s *reactionServer) reactionCounts(api string, subject int64) object {
	counts := object{"url": api + "/reactions", "total_count": len(s.bySubject[subject])}
	for kind := range strings.FieldsSeq(reactionKinds) {
		counts[kind] = len(where(s.bySubject[subject], func(r reaction) bool { return r.content == kind }))
	}
	return counts
}
