package workflows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows/internal/github"
	"github.com/surehand-dev/surehand/workflows/internal/gitremote"
)

const (
	maxSubject = 72
	// pullRequestSetting is off in a new repository.
	pullRequestSetting = `"Allow GitHub Actions to create and approve pull requests" under Settings > Actions > General`
)

// deliver pushes the leg's commit and opens the pull request.
func (p *publication) deliver(ctx context.Context, leg *built) {
	commit, err := p.push(ctx, leg)
	if err != nil {
		p.problem("The branch %s could not be pushed: %v. %s", p.task.Branch, err, pushRemedy(err))
		return
	}
	delivery := p.report.Delivery
	delivery.Branch, delivery.Commit = p.task.Branch, commit.String()

	switch refs, err := p.git.Refs(ctx); {
	case err != nil:
		p.note("Whether the base branch has moved could not be found out: %v", err)
	case refs.Branch(p.task.BaseBranch).IsZero():
		p.note("The base branch %s was deleted while the task ran. This work grows from %.10s, where it was.", p.task.BaseBranch, p.task.Base)
		if p.task.PullRequest == nil {
			p.problem("The branch was pushed, but there is no pull request, because its base branch is gone. Restore that branch and re-run the publish job, or open the pull request by hand.")
			delivery.CompareURL = p.compareURL(refs.DefaultBranch)
			return
		}
	case refs.Branch(p.task.BaseBranch).String() != p.task.Base:
		p.note("The base branch %s has moved since the task began. This work grows from %.10s and has not been tried with the newer commits.", p.task.BaseBranch, p.task.Base)
	}
	if err := p.propose(ctx); err != nil {
		p.problem("The branch was pushed, but its pull request could not be opened: %v. %s", err, proposalRemedy(err))
		delivery.CompareURL = p.compareURL(p.task.BaseBranch)
	}
}

// title is the subject of both commit and pull request. No word of it comes from the model.
func (p *publication) title() string {
	return cmp.Or(result.Headline(p.task.Text, maxSubject), "Surehand task "+p.task.ID)
}

// push makes the commit from the tree and the record alone, so that a retry makes the same one.
func (p *publication) push(ctx context.Context, leg *built) (plumbing.Hash, error) {
	task := p.task
	message := fmt.Sprintf("%s\n\nRequested-by: %s\nSurehand-Task: %s\nSurehand-Leg: %d\n", p.title(), task.Requester, task.ID, len(task.Legs))
	commit, err := gitremote.Commit(leg.objects, leg.tree, plumbing.NewHash(task.Base), message, task.Leg().Started)
	switch pushed := task.Leg().Commit; {
	case err != nil:
		return commit, err
	case pushed != "" && pushed != commit.String():
		return commit, gitremote.ErrMoved
	case pushed != "" && task.PullRequest != nil:
		// People may since have added to the branch, or merged and deleted it.
		return commit, nil
	}
	return commit, p.git.Push(ctx, gitremote.Swap{Ref: gitremote.BranchRef(task.Branch), New: commit, Objects: leg.objects})
}

func pushRemedy(err error) string {
	var rejection *gitremote.Rejection
	switch {
	case errors.Is(err, gitremote.ErrMoved):
		return "Surehand never overwrites a branch. Start a new run to do the task afresh."
	case errors.Is(err, gitremote.ErrDenied):
		return `Give the publish job the permission "contents: write", and start a new run.`
	case !errors.As(err, &rejection):
		return "Re-run the publish job."
	}
	reason := strings.ToLower(rejection.Reason)
	says := func(phrase string) bool { return strings.Contains(reason, phrase) }
	switch {
	case says("`workflows` permission"):
		return "GitHub says this when the workflow files have changed since the task's base. Bring the base branch up to date, and start a new run."
	case says("secret"):
		return "Take the secret out of the patch and apply it by hand, or allow it as GitHub describes and re-run the publish job."
	case says("rule"), says("protected branch"):
		return "Exempt the branches " + branchFolder + "/** from that rule under Settings > Rules or Settings > Branches, and re-run the publish job."
	default:
		return "Remove that cause and re-run the publish job, or apply the patch by hand."
	}
}

// propose opens the pull request: ready for review after a clean PASS, and otherwise as a draft.
func (p *publication) propose(ctx context.Context) error {
	report, delivery := p.report, p.report.Delivery
	open := func(draft bool) (*github.PullRequest, error) {
		delivery.Draft = draft
		return p.api.OpenPullRequest(ctx, github.Proposal{
			Head: p.task.Branch, Base: p.task.BaseBranch, Title: p.title(), Body: report.Markdown(github.MaxBody), Draft: draft,
		})
	}
	ready := report.Outcome == result.Pass && report.Ended == result.Clean && report.OK()
	pull, err := open(!ready)
	if errors.Is(err, github.ErrNoDrafts) {
		p.note("This would be a draft, but the repository does not support draft pull requests.")
		pull, err = open(false)
	}
	if err != nil {
		delivery.Draft = false
		return err
	}
	delivery.PullRequest, delivery.PullRequestURL, delivery.Draft = pull.Number, pull.URL, pull.Draft
	if pull.Closed {
		p.note("The task's pull request is already merged or closed, so no other was opened.")
	}
	return nil
}

func proposalRemedy(err error) string {
	switch {
	case errors.Is(err, github.ErrSettingOff):
		return "Turn on " + pullRequestSetting + " and re-run the publish job, or open the pull request by hand."
	case errors.Is(err, github.ErrNoPermission):
		return `Give the publish job the permission "pull-requests: write", and open this pull request by hand.`
	default:
		return "Re-run the publish job, or open the pull request by hand."
	}
}

// compareURL is the page that opens the pull request by hand.
func (p *publication) compareURL(base string) string {
	branches := strings.ReplaceAll(url.QueryEscape(base+"..."+p.task.Branch), "%2F", "/")
	return p.run.repositoryURL() + "/compare/" + branches + "?expand=1"
}
