package githubtest

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const maxLabelChars = 50

// Labels returns those of an issue or a pull request.
func (s *issueServer) Labels(number int) []string {
	defer s.lock()()
	return slices.Clone(s.mustTopic(number).labels)
}

// including adds the names that are not there yet in any letter case.
func including(list []string, names ...string) []string {
	for _, name := range names {
		if !slices.ContainsFunc(list, func(other string) bool { return strings.EqualFold(other, name) }) {
			list = append(list, name)
		}
	}
	return list
}

// historyStep is a label that was added, or a change between draft and ready.
type historyStep struct {
	id                  int64
	event, actor, label string
	at                  time.Time
}

func (s *issueServer) label(t *topic, actor string, names ...string) {
	t.labels, t.updated = including(t.labels, names...), time.Now()
	for _, name := range names {
		t.history = append(t.history, historyStep{s.newID(), "labeled", actor, name, t.updated})
	}
}

func (s *issueServer) listLabelings(c call, t *topic) reply {
	return reply{http.StatusOK, page(c, t.history, func(step historyStep) object {
		body := object{
			"id": step.id, "node_id": fmt.Sprint("LE_", step.id), "url": fmt.Sprint(s.repoAPI(), "/issues/events/", step.id), "event": step.event,
			"actor": s.userObject(step.actor), "created_at": timestamp(step.at),
		}.fill(nil, "commit_id commit_url performed_via_github_app")
		if step.label != "" {
			body["label"] = object{"name": step.label, "color": "ededed"}
		}
		return body
	})}
}

func (s *issueServer) addLabels(c call, t *topic) reply {
	var request struct{ Labels []string }
	if json.Unmarshal(c.body, &request) != nil {
		return unparsable()
	}
	if len(request.Labels) == 0 {
		return notSupplied("labels")
	}
	for _, name := range request.Labels {
		if strings.TrimSpace(name) == "" || len([]rune(name)) > maxLabelChars {
			return invalid(problem{Resource: "Label", Code: "invalid", Field: "name"})
		}
	}
	s.label(t, c.login, request.Labels...)
	return reply{http.StatusOK, objects(t.labels, s.labelObject)}
}

func (s *issueServer) labelObject(name string) object {
	return object{
		"id": crc32.ChecksumIEEE([]byte(name)), "node_id": "LA_" + name, "name": name, "color": "ededed", "default": false,
		"url": s.repoAPI() + "/labels/" + url.PathEscape(name), "description": "",
	}.fill(nil, "archived_at archived_by")
}
