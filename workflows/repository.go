package workflows

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/surehand-dev/surehand/workflows/internal/github"
	"github.com/surehand-dev/surehand/workflows/internal/gitremote"
	"github.com/surehand-dev/surehand/workflows/internal/record"
)

// repository is a run's repository, by REST and by git.
type repository struct {
	run Run
	api *github.Client
	git *gitremote.Remote

	config    *storedConfig
	inspected map[Place]Work
}

func connect(run Run) (*repository, error) {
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
	remote, err := gitremote.New(run.repositoryURL()+".git", run.Token)
	if err != nil {
		return nil, err
	}
	api := github.New(apiURL, owner, name, run.Token)
	if run.Token == run.PushToken { // the step before this one has made it
		api.ExpectNewToken()
		remote.ExpectNewToken()
	}
	return &repository{run: run, api: api, git: remote, inspected: map[Place]Work{}}, nil
}

func webURL(text string) (*url.URL, bool) {
	parsed, err := url.Parse(text)
	return parsed, err == nil && parsed.Host != "" && (parsed.Scheme == "https" || parsed.Scheme == "http")
}

// heldTask returns the record of a task that this run holds.
func (r *repository) heldTask(ctx context.Context, id string) (*record.Record, error) {
	if !isTaskID(id) {
		return nil, fmt.Errorf("%.40q is no task id; set the task-id input to the admit job's task-id output", id)
	}
	task, err := record.Load(ctx, r.git, id)
	if err != nil {
		return nil, explainDenial("reading the task record", "contents: read", err)
	}
	if task == nil {
		return nil, fmt.Errorf("task %s has no record at %s; start a new run of the workflow", id, record.Ref(id))
	}
	if err := task.HeldBy(r.run.ID); err != nil {
		return nil, err
	}
	if task.Closed {
		return nil, fmt.Errorf("another run has begun to take task %s over, so this one does nothing more; %s", id, task.HowToResume())
	}
	return task, nil
}

// explainDenial adds the permission that a git operation needs, if the token was why it failed.
func explainDenial(doing, permission string, err error) error {
	if errors.Is(err, gitremote.ErrDenied) {
		return fmt.Errorf("%s: %w; give this job the permission %q", doing, err, permission)
	}
	return fmt.Errorf("%s: %w", doing, err)
}

// tipOf is where the task's branch is now, or empty if there is none.
func (r *repository) tipOf(ctx context.Context, task *record.Record) (string, error) {
	refs, err := r.git.Refs(ctx)
	return refs.Tip(task.Branch), err
}
