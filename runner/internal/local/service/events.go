package service

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// stream writes server-sent events. Their data is JSON on one line, so no text can pose as an event.
type stream struct{ w http.ResponseWriter }

type progressEvent struct {
	Text string `json:"text"`
}

func (s stream) write(text string) {
	fmt.Fprint(s.w, text)
	_ = http.NewResponseController(s.w).Flush() // a client that has gone ends the request's context
}

func (s stream) event(name, id string, data any) {
	encoded, _ := json.Marshal(data) // only strings, and JSON of our own
	if id != "" {
		id = "id: " + id + "\n"
	}
	s.write(fmt.Sprintf("event: %s\n%sdata: %s\n\n", name, id, encoded))
}

// getEvents sends the state if the task runs, then its progress, then the state in which it ended.
func (s *Service) getEvents(w http.ResponseWriter, r *http.Request) error {
	status, err := s.tasks.Find(lowerTrimmed(r.PathValue("id")))
	if err != nil {
		return err
	}
	last := strings.TrimSpace(r.Header.Get("Last-Event-ID"))
	if status.State != Running && last == endID(status) {
		w.WriteHeader(http.StatusNoContent) // this alone keeps an EventSource from connecting again
		return nil
	}
	w.Header().Set("Content-Type", "text/event-stream")
	out := stream{w}
	listener := &watcher{
		line: func(at position, text string) {
			out.event("progress", fmt.Sprintf("%d.%d", at.leg, at.line), progressEvent{text})
		},
		beat: func() { out.write(": running\n\n") },
	}
	_, _ = fmt.Sscanf(last, "%d.%d", &listener.seen.leg, &listener.seen.line) // any other id starts from the top
	if status.State == Running {
		out.event("state", "", status)
	}
	status, err = s.follow(r.Context(), status.Task, listener)
	if err != nil {
		out.event("problem", "", problemOf(err))
	} else if status.State != Running {
		out.event("state", endID(status), status)
	}
	return nil
}

// endID is the same after a restart, and changes when the task has moved on.
func endID(status Status) string { return fmt.Sprintf("end-%.8x", sha256.Sum256(status.Result)) }
