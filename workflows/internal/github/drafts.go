package github

import (
	"context"
	"slices"

	gh "github.com/google/go-github/v66/github"
)

// Chooser is who last made a pull request a draft, or ready for review.
type Chooser int

// Nobody means that it is as it was opened.
const (
	Nobody Chooser = iota
	Ourselves
	Another
)

// DraftChooser reads the pull request's history.
func (c *Client) DraftChooser(ctx context.Context, number int) (Chooser, error) {
	var history []*gh.IssueEvent
	err := repeatable(ctx, "pull-requests: read", func() (err error) {
		history, err = allPages(func(page gh.ListOptions) ([]*gh.IssueEvent, *gh.Response, error) {
			return c.api.Issues.ListIssueEvents(ctx, c.owner, c.name, number, &page)
		})
		return err
	})
	for _, step := range slices.Backward(history) {
		if err != nil || step.GetEvent() != "convert_to_draft" && step.GetEvent() != "ready_for_review" {
			continue
		}
		if own, err := c.isSelf(ctx, step.GetActor()); !own {
			return Another, err
		}
		return Ourselves, nil
	}
	return Nobody, err
}
