package workflows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows/internal/command"
	"github.com/surehand-dev/surehand/workflows/internal/gitremote"
	"github.com/surehand-dev/surehand/workflows/internal/record"
)

const (
	// maxTaskLength is in characters, and above what GitHub allows in a workflow's inputs or an issue.
	maxTaskLength = 100_000
	branchFolder  = "surehand"
)

// Request asks for a new task, or for the next leg of one.
type Request struct {
	// Task is what the person typed: a new task, or resume, approve, deny or resolve with an id.
	Task string
	// BaseBranch is the branch that a new task works from. Empty means the default branch.
	BaseBranch string
	// Settings are the action's inputs, which win over the repository's config.
	Settings config.Config
}

// Admit checks that the run's actor may ask for this, fixes the leg's base and config, and claims the task for this
// run. A refusal is an error that names cause and fix, and starts nothing.
//
// Admitting the same attempt again gives the same order. A later attempt of the run gets the task's next leg.
func Admit(ctx context.Context, run Run, request Request) (*Order, error) {
	text, err := taskText(request.Task)
	if err != nil {
		return nil, err
	}
	asked, err := command.Parse(text)
	if err != nil {
		return nil, err
	}
	repo, err := connect(run)
	if err != nil {
		return nil, err
	}
	// A bot can only resume, and then the record says on whose behalf.
	if asked == nil || asked.Answer != "" || !isBot(run.Actor) {
		if err := repo.checkWriter(ctx, run.Actor); err != nil {
			return nil, err
		}
	}
	id := run.taskID()
	if asked != nil {
		if id, err = record.Find(ctx, repo.git, asked.Task); err != nil {
			return nil, err
		}
	}
	task, err := record.Update(ctx, repo.git, id, func(task *record.Record) (*record.Record, error) {
		switch {
		case task != nil:
			return task, repo.resume(ctx, task, *cmp.Or(asked, &command.Command{}), request.Settings)
		case asked != nil:
			return nil, repo.holds(id, nil)
		}
		return repo.newTask(ctx, text, request)
	})
	var rejection *gitremote.Rejection
	if errors.Is(err, gitremote.ErrDenied) || errors.As(err, &rejection) {
		return nil, explainDenial("writing the task record "+record.Ref(id), "contents: write", err)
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

func (r *repository) checkWriter(ctx context.Context, actor string) error {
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
	if err := result.CheckSecrets("the task", text); err != nil {
		return nil, fmt.Errorf("%w. Nothing was stored, but this run's log shows the text: if the secret is real, revoke it and delete the run", err)
	}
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
	task := &record.Record{
		Schema: record.Schema, ID: id, Text: text, Requester: r.run.Actor,
		BaseBranch: baseBranch, Base: base.String(), Branch: branchFolder + "/" + id,
		Inputs: request.Settings, Config: settings, ConfigCommit: head.String(),
	}
	task.Begin(record.Leg{RunID: r.run.ID, Attempt: r.run.Attempt, Actor: r.run.Actor, Base: task.Base})
	return task, task.Save(ctx, r.git, "Admit the task")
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

func (r *repository) currentSettings(ctx context.Context, inputs config.Config) (settings config.Config, commit string, err error) {
	refs, err := r.git.Refs(ctx)
	if err != nil {
		return settings, "", err
	}
	head := refs.Branch(refs.DefaultBranch)
	settings, err = r.settings(ctx, head, inputs)
	return settings, head.String(), err
}
