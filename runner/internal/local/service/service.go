package service

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"sync"

	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/internal/leg"
	"github.com/surehand-dev/surehand/runner/internal/leg/launch"
)

// keptRuns is how many ended runs' progress stays in memory.
const keptRuns = 100

// errDone is prepare's answer to carrying on a task that has nothing left to do.
var errDone = errors.New("the task is done already")

// Status is run/v1: where a task stands. Result is a result/v1, and is left out while the task runs.
type Status struct {
	Schema    string          `json:"schema"`
	Task      string          `json:"task"`
	Workspace string          `json:"workspace"`
	State     State           `json:"state"`
	Result    json.RawMessage `json:"result,omitempty"`
}

// State says who has the next move.
type State string

// Stopped covers every ending but a clean one.
const (
	Running State = "running"
	Waiting State = "waiting"
	Stopped State = "stopped"
	Done    State = "done"
)

// Service drives legs in this process, so that none outlives it unseen.
type Service struct {
	secrets  []string
	roots    Roots
	jobs     int
	log      io.Writer
	receipts receipts

	// life ends when the service is told to stop, and closed once its legs have.
	life    context.Context
	endLife context.CancelFunc
	closed  chan struct{}

	// admitting is locked while a request is let in.
	admitting sync.Mutex
	mu        sync.Mutex
	// runs has the oldest first.
	runs []*run
}

// New makes a service that runs up to jobs legs at once, and says on log when each begins and ends.
func New(home string, roots Roots, secrets []string, jobs int, log io.Writer) *Service {
	s := &Service{roots: roots, secrets: secrets, jobs: jobs, log: log,
		receipts: receipts(filepath.Join(home, "requests")), closed: make(chan struct{})}
	s.life, s.endLife = context.WithCancel(context.Background())
	return s
}

// close stops every leg, and waits until each has recorded how it ended.
func (s *Service) close() {
	s.endLife()
	s.admitting.Lock()
	defer s.admitting.Unlock()
	for _, r := range s.live() {
		<-r.ended
	}
	close(s.closed)
}

// start returns the task's id once the task is on disk.
func (s *Service) start(request Request) (task string, err error) {
	s.admitting.Lock()
	defer s.admitting.Unlock()
	lock, err := s.receipts.lock()
	if err != nil {
		return "", err
	}
	defer lock.Close()
	task, err = s.receipts.find(request)
	if task != "" || err != nil {
		return task, err
	}
	options, err := s.prepare(request)
	if errors.Is(err, errDone) {
		return options.Task, s.receipts.keep(request, options.Task)
	} else if err != nil {
		return "", fault.Usage(err)
	}
	if err := s.room(options); err != nil {
		return "", err
	}
	r := newRun(options.Task)
	options.Log = r
	l, release, err := launch.Local(s.life, options)
	if err != nil {
		return "", err
	}
	err = l.Journal.Commit()
	if err == nil {
		err = s.receipts.keep(request, options.Task)
	}
	if err != nil {
		release()
		return "", err
	}
	s.drive(r, l, release)
	return options.Task, nil
}

func (s *Service) room(options launch.Options) error {
	if s.life.Err() != nil {
		return refuse(http.StatusServiceUnavailable, "the server is stopping: send the request again once it is back")
	}
	if len(s.live()) >= s.jobs {
		// A busy checkout is the better answer, since more jobs would not help.
		if err := launch.NeedFreeCheckout(options); err != nil {
			return err
		}
		return refuse(http.StatusTooManyRequests, "the server is at its limit of runs at once, which is %d: try again later, or raise --jobs", s.jobs)
	}
	return nil
}

func (s *Service) drive(r *run, l *leg.Leg, release func()) {
	var ctx context.Context
	ctx, r.stop = context.WithCancel(s.life)
	r.leg = l.Number
	s.remember(r)
	fmt.Fprintf(s.log, "Task %s: leg %d began.\n", r.task, r.leg)
	go func() {
		defer close(r.ended)
		defer r.stop()
		defer release()
		outcome, _ := l.Run(ctx)
		fmt.Fprintf(s.log, "Task %s: leg %d ended %s, with the outcome %s.\n", r.task, r.leg, outcome.Ended, outcome.Outcome)
	}()
}

func (s *Service) remember(r *run) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.runs = slices.DeleteFunc(s.runs, func(old *run) bool { return old.task == r.task })
	if oldest := slices.IndexFunc(s.runs, (*run).over); oldest >= 0 && len(s.runs) >= keptRuns {
		s.runs = slices.Delete(s.runs, oldest, oldest+1)
	}
	s.runs = append(s.runs, r)
}

func (s *Service) live() []*run {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.runs), (*run).over)
}

// latest is the task's last run in this process, or nil.
func (s *Service) latest(task string) *run {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.runs, func(r *run) bool { return r.task == task }); i >= 0 {
		return s.runs[i]
	}
	return nil
}

// stop ends the task's leg as SIGTERM would, if this process drives it, and waits for that.
func (s *Service) stop(task string) {
	if r := s.latest(task); r != nil {
		r.stop()
		<-r.ended
	}
}
