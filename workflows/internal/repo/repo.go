// Package repo is a repository as one workflow run sees it: its clients, and what earlier legs left there.
package repo

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/surehand-dev/surehand/workflows/internal/git/gitremote"
	"github.com/surehand-dev/surehand/workflows/internal/github"
	"github.com/surehand-dev/surehand/workflows/internal/record"
)

// Repo is a run's repository, by REST and by git.
type Repo struct {
	Run Run
	API *github.Client
	Git *gitremote.Remote

	inspected map[Place]Work
}

func Connect(run Run) (*Repo, error) {
	owner, name, _ := strings.Cut(run.Repository, "/")
	apiURL, ok := webURL(run.APIURL)
	_, serverOK := webURL(run.ServerURL)
	switch {
	case owner == "" || name == "" || strings.ContainsAny(name, "/?#"):
		return nil, fmt.Errorf("GITHUB_REPOSITORY is %q; it must be OWNER/NAME", run.Repository)
	case !ok || !serverOK:
		return nil, errors.New("GITHUB_API_URL and GITHUB_SERVER_URL must both be http or https addresses")
	case run.ID <= 0:
		return nil, errors.New("GITHUB_RUN_ID is not set; this step works only inside a workflow run")
	case run.Token == "":
		return nil, errors.New("there is no GitHub token; remove the empty github-token input to use the job's own")
	}
	remote, err := gitremote.New(run.RepositoryURL()+".git", run.Token)
	if err != nil {
		return nil, err
	}
	api := github.New(apiURL, owner, name, run.Token)
	if run.Token == run.PushToken { // the step before this one has made it
		api.ExpectNewToken()
		remote.ExpectNewToken()
	}
	return &Repo{Run: run, API: api, Git: remote, inspected: map[Place]Work{}}, nil
}

func webURL(text string) (*url.URL, bool) {
	parsed, err := url.Parse(text)
	return parsed, err == nil && parsed.Host != "" && (parsed.Scheme == "https" || parsed.Scheme == "http")
}

// OwnTask returns the record of a task that this run owns.
func (r *Repo) OwnTask(ctx context.Context, id string) (*record.Record, error) {
	if !record.IsID(id) {
		return nil, fmt.Errorf("%.40q is no task id; set the task-id input to the admit job's task-id output", id)
	}
	task, err := record.Load(ctx, r.Git, id)
	if err != nil {
		return nil, ExplainDenial("reading the task record", "contents: read", err)
	}
	if task == nil {
		return nil, fmt.Errorf("task %s has no record at %s; start a new run of the workflow", id, record.Ref(id))
	}
	if err := task.OwnedBy(r.Run.ID); err != nil {
		return nil, err
	}
	if task.Closed {
		return nil, fmt.Errorf("another run has begun to take task %s over, so this one does nothing more; %s", id, task.HowToResume())
	}
	return task, nil
}

// ExplainDenial adds the permission that a git operation needs, if the token was why it failed.
func ExplainDenial(doing, permission string, err error) error {
	if errors.Is(err, gitremote.ErrDenied) {
		return fmt.Errorf("%s: %w; give this job the permission %q", doing, err, permission)
	}
	return fmt.Errorf("%s: %w", doing, err)
}

// TipOf is where the task's branch is now, or empty if there is none.
func (r *Repo) TipOf(ctx context.Context, task *record.Record) (string, error) {
	refs, err := r.Git.Refs(ctx)
	return refs.Tip(task.Branch), err
}

// CloseLeg keeps a re-run of the holder's run job, which passes no admit, from working beside this run. That job
// starts and then reads the record, while this writes the record and then looks for a start: one sees the other.
func CloseLeg(ctx context.Context, git record.Remote, api *github.Client, task *record.Record, ended github.RunState) error {
	if task.Leg().Lease != nil {
		return nil // a laptop writes nothing without the record
	}
	task.Closed = true
	if err := task.Save(ctx, git, fmt.Sprintf("Close leg %d", len(task.Legs))); err != nil {
		return err
	}
	now, err := api.Actions().Run(ctx, task.Leg().RunID)
	if err == nil && now != ended {
		return gitremote.ErrMoved
	}
	return err
}
