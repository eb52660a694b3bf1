package service

import (
	"context"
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

// await is follow for a caller that wants only the end.
func (s *Service) await(ctx context.Context, task string) (Status, error) {
	return s.follow(ctx, task, &watcher{line: func(position, string) {}, beat: func() {}})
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
		} else if status, err := s.tasks.Find(task); err != nil || status.State != Running {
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
			return s.tasks.Find(task)
		case <-s.closed:
			return s.tasks.Find(task)
		}
	}
}
