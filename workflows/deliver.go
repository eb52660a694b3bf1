package workflows

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows/internal/github"
	"github.com/surehand-dev/surehand/workflows/internal/gitremote"
	"github.com/surehand-dev/surehand/workflows/internal/record"
)

// pullRequestSetting is off in a new repository.
const pullRequestSetting = `"Allow GitHub Actions to create and approve pull requests" under Settings > Actions > General`

// deliver pushes the leg's commit and opens the pull request.
func (p *publication) deliver(ctx context.Context, leg *built) {
	commit, err := p.push(ctx, leg)
	if err != nil {
		p.problem("The branch %s could not be pushed: %v. %s", p.task.Branch, err, p.pushRemedy(err))
		return
	}
	delivery := p.report.Delivery
	delivery.Branch, delivery.Commit, p.delivered = p.task.Branch, commit.String(), true
	p.task.RememberPushed(p.report.Changed)
	if p.report.Review != nil && p.task.Leg().Base != p.task.Base {
		p.note("The review covers only the work since %.10s. Earlier findings, if there were any, are not repeated here.", p.task.Leg().Base)
	}
	if p.task.Leg().Rebased = p.task.Leg().Rebased || leg.rebased; p.task.Leg().Rebased {
		p.report.Outcome = result.NotChecked
		p.note("Someone pushed to the branch during this leg. Its change was put on top of theirs, and the two have not been checked together.")
	} else {
		p.keepCriteria(leg.tree)
	}
	if p.task.Merging() != nil {
		p.note("This leg merged %s into %s, in commit %.10s.", p.task.BaseBranch, p.task.Branch, delivery.Commit)
	}
	if p.task.Adopted {
		delivery.PullRequest, delivery.PullRequestURL = p.task.PullRequest.Number, p.task.PullRequest.URL
		return // its description and its state are its author's
	}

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
	case refs.Branch(p.task.BaseBranch).String() != p.task.GrowsFrom():
		p.note("The base branch %s has moved since the task began. This work grows from %.10s and has not been tried with the newer commits.", p.task.BaseBranch, p.task.GrowsFrom())
	}
	if err := p.propose(ctx); err != nil {
		p.problem("The branch was pushed, but its pull request could not be opened: %v. %s", err, proposalRemedy(err))
		delivery.CompareURL = p.compareURL(p.task.BaseBranch)
	}
}

func (p *publication) pushRemedy(err error) string {
	var rejection *gitremote.Rejection
	switch {
	case errors.Is(err, gitremote.ErrMoved):
		return "Surehand never overwrites a branch. The next leg starts from what is there now; " + p.task.HowToResume() + "."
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
		return "Exempt the branches " + strings.TrimSuffix(p.task.Branch, p.task.ID) + "** from that rule under Settings > Rules or Settings > Branches, and re-run the publish job."
	default:
		return "Remove that cause and re-run the publish job, or apply the patch by hand."
	}
}

// propose opens the pull request: ready for review after a clean PASS that no review holds up, and otherwise as a draft.
func (p *publication) propose(ctx context.Context) error {
	report, delivery, options := p.report, p.report.Delivery, p.task.Config.GitHub
	open := func(draft bool) (*github.PullRequest, error) {
		delivery.Draft = draft
		return p.pusher.api.OpenPullRequest(ctx, github.Proposal{
			Head: p.task.Branch, Base: p.task.BaseBranch, Title: title(p.task), Body: p.description(report), Draft: draft,
		})
	}
	ready := report.Outcome == result.Pass && report.Ended == result.Clean && report.OK() && !blocked(report.Review) && !options.AlwaysDraft
	pull, err := open(!ready)
	if errors.Is(err, github.ErrNoDrafts) {
		p.note("This would be a draft, but the repository does not support draft pull requests.")
		pull, err = open(false)
	}
	if err != nil {
		delivery.Draft = false
		return err
	}
	if p.task.PullRequest == nil && pull.OpenedByHand(p.task.ID) {
		p.task.PullRequest = &record.PullRequest{Number: pull.Number, URL: pull.URL, ByHand: true}
	}
	if p.task.PullRequest == nil || !p.task.PullRequest.ByHand {
		p.pull = pull
	}
	if pull.Closed {
		p.note("The task's pull request is already merged or closed, so no other was opened.")
	} else if p.pull != nil && p.task.Leg().Parent != "" {
		// The description goes first: a pull request must not be ready under an earlier leg's report.
		delivery.Draft = !ready
		if p.describe(ctx) {
			if err := p.api.SetDraft(ctx, pull, !ready); err != nil {
				p.note("Whether the pull request is a draft could not be changed: %v", err)
			}
		}
	}
	if p.task.PullRequest == nil && !pull.Closed && len(options.Labels)+len(options.Reviewers) > 0 {
		if err := p.api.Decorate(ctx, pull.Number, options.Labels, options.Reviewers); err != nil {
			p.note("Not all of github.labels and github.reviewers could be set: %v", err)
		}
	}
	delivery.PullRequest, delivery.PullRequestURL, delivery.Draft = pull.Number, pull.URL, pull.Draft
	return nil
}

func (p *publication) description(report *result.Result) string {
	var closes string
	if p.task.Issue != 0 {
		closes = fmt.Sprintf("\nCloses #%d\n", p.task.Issue)
	}
	return report.Markdown(github.MaxBody-len(closes)) + closes
}

// describe puts the report into the pull request's description, and says whether it is there.
func (p *publication) describe(ctx context.Context) bool {
	// A description need not link to its own page.
	report, delivery := *p.report, *p.report.Delivery
	report.Delivery, delivery.PullRequestURL = &delivery, ""
	err := p.api.Describe(ctx, p.pull, p.description(&report))
	if err != nil {
		p.problem("The branch was pushed, but the pull request still shows an earlier report: %v. Re-run the publish job.", err)
	}
	return err == nil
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
