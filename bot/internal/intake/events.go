package intake

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/google/go-github/v66/github"

	"github.com/surehand-dev/surehand/bot/internal/store"
	"github.com/surehand-dev/surehand/workflows"
)

const runEvent = "workflow_run"

var repositoryName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w-]{1,100}/[\w.-]{1,100}$`) })

// concernsUs reports whether an event's body is worth keeping in memory.
func concernsUs(event string) bool { return workflows.MayTrigger(event) || event == runEvent }

// read returns a delivery without its id, or nil if the payload is no concern of ours.
func read(event string, payload []byte) (d *store.Delivery, err error) {
	if event == runEvent {
		d, err = readRun(payload)
	} else {
		d, err = readTrigger(event, payload)
	}
	switch {
	case d == nil:
		return nil, err
	case d.Installation <= 0:
		return nil, errors.New("it names no installation; the webhook must be a GitHub App's, not a repository's")
	case !repositoryName().MatchString(d.Repository) || strings.HasSuffix(d.Repository, "/.") || strings.HasSuffix(d.Repository, "/.."):
		return nil, errors.New("its repository is not OWNER/NAME; pass GitHub's payload unchanged")
	}
	d.Event = event
	return d, nil
}

func readTrigger(event string, payload []byte) (*store.Delivery, error) {
	s, err := workflows.ReadTrigger(event, payload)
	if s == nil {
		return nil, err
	}
	return &store.Delivery{Repository: s.Repository, Installation: s.Installation, Actor: s.Actor, Trigger: s}, nil
}

func readRun(payload []byte) (*store.Delivery, error) {
	var e github.WorkflowRunEvent
	if err := json.Unmarshal(bytes.TrimPrefix(payload, []byte("\uFEFF")), &e); err != nil {
		return nil, fmt.Errorf("%w; pass GitHub's payload unchanged", err)
	}
	run := e.GetWorkflowRun()
	// GitHub may add the ref to the path.
	path, _, _ := strings.Cut(run.GetPath(), "@")
	died := run.GetConclusion() == "failure" || run.GetConclusion() == "timed_out"
	if e.GetAction() != "completed" || path != workflows.WorkflowPath || !died {
		return nil, nil
	}
	if run.GetID() <= 0 {
		return nil, errors.New("it names no run; pass GitHub's payload unchanged")
	}
	return &store.Delivery{Repository: e.GetRepo().GetFullName(), Installation: e.GetInstallation().GetID(), Actor: e.GetSender().GetLogin(),
		Run: &store.DeadRun{ID: run.GetID(), Attempt: max(run.GetRunAttempt(), 1)}}, nil
}
