package service

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	keptLines = 1000
	// pollEvery is how often the ledger is asked about a task that another process drives.
	pollEvery = time.Second
	// quietLimit is below the idle timeouts of common proxies and MCP clients.
	quietLimit = 15 * time.Second
)

// run is one leg that this process drives, and the writer of its progress.
type run struct {
	task  string
	leg   int
	stop  context.CancelFunc
	ended chan struct{}

	mu    sync.Mutex
	lines []string
	// dropped counts the lines before those that are kept. grown is closed and replaced at each new one.
	dropped int
	grown   chan struct{}
}

// position is that of a line of progress. Both numbers count from 1.
type position struct{ leg, line int }

func newRun(task string) *run {
	return &run{task: task, ended: make(chan struct{}), grown: make(chan struct{})}
}

func (r *run) over() bool {
	select {
	case <-r.ended:
		return true
	default:
		return false
	}
}

// Write takes one line from a progress.Printer, which has cut it short and hidden the keys.
func (r *run) Write(line []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lines = append(r.lines, strings.TrimSpace(string(line)))
	if len(r.lines) > keptLines {
		r.lines, r.dropped = r.lines[1:], r.dropped+1
	}
	close(r.grown)
	r.grown = make(chan struct{})
	return len(line), nil
}

// tell gives the watcher the lines that it has not seen, and returns what closes when there are more.
func (r *run) tell(w *watcher) <-chan struct{} {
	if w.seen.leg != r.leg {
		w.seen = position{leg: r.leg}
	}
	r.mu.Lock()
	w.seen.line = min(max(w.seen.line, r.dropped), r.dropped+len(r.lines))
	fresh, grown := slices.Clone(r.lines[w.seen.line-r.dropped:]), r.grown
	r.mu.Unlock()
	for _, text := range fresh {
		w.seen.line++
		w.line(w.seen, text)
	}
	return grown
}

// watcher hears of the progress after seen, and gets a beat now and then to show that the task still runs.
type watcher struct {
	seen position
	line func(position, string)
	beat func()
}

// follow returns the task's status once it no longer runs, or when ctx or the service ends.
func (s *Service) follow(ctx context.Context, task string, w *watcher) (Status, error) {
	beats := time.NewTicker(quietLimit)
	defer beats.Stop()
	for {
		var grown, ended <-chan struct{}
		var poll <-chan time.Time
		r := s.latest(task)
		ours := r != nil && !r.over() // asked first, so that no last line is missed
		if r != nil {
			grown = r.tell(w)
		}
		if ours {
			ended = r.ended
		} else if status, err := s.find(task); err != nil || status.State != Running {
			return status, err
		} else {
			poll = time.After(pollEvery)
		}
		select {
		case <-grown:
		case <-ended:
		case <-poll:
		case <-beats.C:
			w.beat()
		case <-ctx.Done():
			return s.find(task)
		case <-s.closed:
			return s.find(task)
		}
	}
}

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
	status, err := s.find(lowerTrimmed(r.PathValue("id")))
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
