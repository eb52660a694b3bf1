//go:build ci

package bot_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/surehand-dev/surehand/bot/internal/apptest"
	"github.com/surehand-dev/surehand/internal/githubtest"
	"github.com/surehand-dev/surehand/workflows"
)

type soakRepository struct {
	*apptest.Repository
	issues, dispatches int
	// orders counts the runs that admit has let start an agent.
	orders atomic.Int64
}

// startAdmitting plays Actions until finish, which takes the last dispatches too.
func (s *soak) startAdmitting() (finish func()) {
	var last atomic.Bool
	var actions sync.WaitGroup
	actions.Go(func() {
		for ; !last.Load(); time.Sleep(100 * time.Millisecond) {
			s.admitDispatches()
		}
		s.admitDispatches()
	})
	return func() {
		last.Store(true)
		actions.Wait()
	}
}

// admitDispatches runs the real admit for each new dispatch, several at once, as Actions would.
func (s *soak) admitDispatches() {
	var runs sync.WaitGroup
	runners := make(chan struct{}, 2*runtime.NumCPU())
	for _, repository := range s.repositories {
		for _, dispatch := range repository.Dispatches()[repository.dispatches:] {
			repository.dispatches++
			runners <- struct{}{}
			runs.Go(func() {
				defer func() { <-runners }()
				if err := repository.admit(s.Context(), dispatch); err != nil && !errors.Is(err, workflows.ErrNotNeeded) {
					s.Errorf("%s: admit refused %s: %v", repository.Name, dispatch.Inputs["task"], err)
				}
			})
		}
	}
	runs.Wait()
}

func (r *soakRepository) admit(ctx context.Context, dispatch githubtest.Dispatch) error {
	order, err := workflows.Admit(ctx, workflows.Run{
		APIURL: r.APIURL, ServerURL: r.URL, Repository: r.Server.Repository, ID: dispatch.Run.ID, Attempt: 1, Actor: dispatch.Run.Actor,
		Token: r.Token(map[string]string{"contents": "write", "issues": "write", "pull-requests": "write", "actions": "write"}),
		Inspect: func(context.Context, workflows.Place) workflows.Work {
			return workflows.Work{Err: workflows.ErrMissing}
		},
	}, workflows.Request{Task: dispatch.Inputs["task"]})
	if order != nil {
		r.orders.Add(1)
	}
	return err
}

// storedTask is the part of a task's record that would show a request taken twice.
type storedTask struct {
	Issue int
	Legs  []struct{}
	Inbox struct{ Heard, Queue []struct{} }
}

func (s *soak) tasksOf(r *soakRepository) (tasks []storedTask) {
	read := exec.Command("sh", "-c", `git for-each-ref --format='%(refname):record.json' refs/surehand/tasks | xargs -r git show`)
	read.Dir = r.GitDir
	records, err := read.Output()
	for decoder := json.NewDecoder(bytes.NewReader(records)); err == nil && decoder.More(); {
		var task storedTask
		err = decoder.Decode(&task)
		tasks = append(tasks, task)
	}
	if err != nil {
		s.Fatal(err)
	}
	return tasks
}

func (s *soak) wantOneTaskEach(commands int) {
	var records, dispatches int
	for _, r := range s.repositories {
		onIssue := map[int]int{}
		for _, task := range s.tasksOf(r) {
			records++
			if onIssue[task.Issue]++; len(task.Legs) != 1 || len(task.Inbox.Heard) != 1 || len(task.Inbox.Queue) != 0 {
				s.Errorf("%s: the task has more than one request or leg: %+v", r.Name, task)
			}
		}
		for issue := 1; issue <= r.issues; issue++ {
			if onIssue[issue] != 1 {
				s.Errorf("%s#%d has %d tasks", r.Name, issue, onIssue[issue])
			}
		}
		if dispatches += r.dispatches; int(r.orders.Load()) != r.issues {
			s.Errorf("%s: %d agents started for %d commands", r.Name, r.orders.Load(), r.issues)
		}
	}
	s.Logf("%d commands, %d dispatches, %d tasks", commands, dispatches, records)
	if records != commands || dispatches <= commands {
		s.Error("want a task for each command, and some dispatches repeated")
	}
}
