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

// Reactions returns the reactions, such as "eyes", to the issue, comment or review with this ID, as an Event gives it.
func (s *commentServer) Reactions(id int64) []string {
	defer s.lock()()
	return mapped(s.reactions[id], func(r reaction) string { return r.content })
}

func (s *commentServer) reactToTopic(c call, t *topic) reply { return s.createReaction(c, t.id()) }

func (s *commentServer) reactToComment(c call, to *comment) reply { return s.createReaction(c, to.ID) }

func (s *commentServer) createReaction(c call, subject int64) reply {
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

func (s *commentServer) react(subject int64, login, content string) (r reaction, status int) {
	for _, r := range s.reactions[subject] {
		if r.login == login && r.content == content {
			return r, http.StatusOK
		}
	}
	r = reaction{s.newID(), login, content}
	s.reactions[subject] = append(s.reactions[subject], r)
	return r, http.StatusCreated
}

func (s *commentServer) reactionCounts(api string, subject int64) object {
	counts := object{"url": api + "/reactions", "total_count": len(s.reactions[subject])}
	for kind := range strings.FieldsSeq(reactionKinds) {
		counts[kind] = len(where(s.reactions[subject], func(r reaction) bool { return r.content == kind }))
	}
	return counts
}
