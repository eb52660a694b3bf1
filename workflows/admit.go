package workflows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/workflows/internal/gitremote"
	"github.com/surehand-dev/surehand/workflows/internal/record"
)

const (
	// maxTaskLength is in characters, and above what GitHub allows in a workflow's inputs or an issue.
	maxTaskLength = 100_000
	branchFolder  = "surehand"
)

// Request asks for a new task.
type Request struct {
	// Task is what the person typed.
	Task string
	// BaseBranch is the branch to work from. Empty means the default branch.
	BaseBranch string
	// Settings are the action's inputs, which win over the repository's config.
	Settings config.Config
}

// Admit checks that the run's actor may start the task, fixes its base and config, and claims it for this run.
// A refusal is an error that names cause and fix, and writes nothing.
//
// Admitting the same run again gives the same order, unless an earlier attempt has already pushed its work.
func Admit(ctx context.Context, run Run, request Request) (*Order, error) {
	text, err := taskText(request.Task)
	if err != nil {
		return nil, err
	}
	repo, err := connect(run)
	if err != nil {
		return nil, err
	}
	if err := repo.checkActor(ctx); err != nil {
		return nil, err
	}
	task, err := record.Update(ctx, repo.git, run.taskID(), "Admit the task", func(task *record.Record) (*record.Record, error) {
		if task == nil {
			return repo.newTask(ctx, text, request)
		}
		return task, readmit(task, run)
	})
	var rejection *gitremote.Rejection
	if errors.Is(err, gitremote.ErrDenied) || errors.As(err, &rejection) {
		return nil, explainDenial("writing the task record "+record.Ref(run.taskID()), "contents: write", err)
	}
	if err != nil {
		return nil, err
	}
	return orderFor(task), nil
}

func taskText(typed string) (string, error) {
	text := strings.ReplaceAll(strings.ToValidUTF8(typed, "\uFFFD"), "\r\n", "\n")
	text = strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' })
	if text == "" {
		return "", errors.New("the task is empty; say what to do in the task input")
	}
	if length := utf8.RuneCountInString(text); length > maxTaskLength {
		return "", fmt.Errorf("the task has %d characters, and the limit is %d; commit the details as a file and name it in the task", length, maxTaskLength)
	}
	return text, nil
}

func (r *repository) checkActor(ctx context.Context) error {
	actor := r.run.Actor
	if actor == "" {
		return errors.New("the run names no actor, so nobody's permission can be checked; this step works only inside a workflow run")
	}
	allowed, err := r.api.CanWrite(ctx, actor)
	if err != nil {
		return fmt.Errorf("the task was not started, because the permission of %q could not be checked: %w", actor, err)
	}
	if !allowed {
		return fmt.Errorf("%q has no write permission on %s; ask someone who has it to start the task", actor, r.run.Repository)
	}
	return nil
}

func (r *repository) newTask(ctx context.Context, text string, request Request) (*record.Record, error) {
	refs, err := r.git.Refs(ctx)
	if err != nil {
		return nil, err
	}
	head := refs.Branch(refs.DefaultBranch)
	if head.IsZero() {
		return nil, fmt.Errorf("%s has no commit on its default branch; push one first", r.run.Repository)
	}
	if !refs.Branch(branchFolder).IsZero() {
		return nil, fmt.Errorf("git cannot create branches under %s/ while a branch named %q exists; rename or delete that branch", branchFolder, branchFolder)
	}
	baseBranch := cmp.Or(strings.TrimSpace(request.BaseBranch), refs.DefaultBranch)
	base, err := branchTip(refs, baseBranch)
	if err != nil {
		return nil, err
	}
	settings, err := r.settings(ctx, head, request.Settings)
	if err != nil {
		return nil, err
	}
	id := r.run.taskID()
	return &record.Record{
		Schema: record.Schema, ID: id, Text: text, Requester: r.run.Actor,
		BaseBranch: baseBranch, Base: base.String(), Branch: branchFolder + "/" + id,
		Config: settings, ConfigCommit: head.String(),
		Legs: []record.Leg{{RunID: r.run.ID, Attempt: r.run.Attempt, Started: time.Now().UTC().Truncate(time.Second)}},
	}, nil
}

func branchTip(refs gitremote.Refs, name string) (plumbing.Hash, error) {
	tip := refs.Branch(name)
	switch {
	case !tip.IsZero():
		return tip, nil
	case !refs.Get("refs/tags/" + name).IsZero():
		return tip, fmt.Errorf("the base %q is a tag, and a pull request needs a branch; run the workflow from a branch", name)
	default:
		return tip, fmt.Errorf("there is no branch named %.300q; run the workflow from an existing branch, such as %q", name, refs.DefaultBranch)
	}
}

// settings lays the inputs over the config of the default branch, which an unreviewed branch cannot change.
func (r *repository) settings(ctx context.Context, commit plumbing.Hash, inputs config.Config) (config.Config, error) {
	data, err := r.api.File(ctx, commit.String(), config.Path)
	if err != nil {
		return config.Config{}, fmt.Errorf("reading the config: %w", err)
	}
	stored, err := config.ParseRepository(config.Path, data)
	if err != nil {
		return config.Config{}, err
	}
	settings := inputs.Over(stored)
	return settings.WithDefaults(), settings.Check()
}

// readmit lets a later attempt of the run take its leg up again.
func readmit(task *record.Record, run Run) error {
	if err := task.HeldBy(run.ID); err != nil {
		return err
	}
	leg := task.Leg()
	if run.Attempt <= leg.Attempt {
		return nil
	}
	if leg.Commit != "" {
		return fmt.Errorf("attempt %d of this run already pushed its work to %s; re-run only the publish job to finish delivering it, or start a new run to do the task afresh", leg.Attempt, task.Branch)
	}
	leg.Attempt, leg.Ended = run.Attempt, ""
	return nil
}
