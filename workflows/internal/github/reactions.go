package github

import "context"

// GitHub keeps one reaction of a kind for each person, so these are safe to repeat.
const eyes = "eyes"

// ReactToReview puts eyes on a review, which only GraphQL can.
func (c *Client) ReactToReview(ctx context.Context, nodeID string) error {
	const mutation = `mutation($id: ID!) { addReaction(input: {subjectId: $id, content: EYES}) { clientMutationId } }`
	return gone(explain(c.graphQL(ctx, mutation, variables{ID: nodeID}, nil), "pull-requests: write"))
}

// ReactToComment puts eyes on a comment of an issue, or of a pull request's conversation.
func (c *Client) ReactToComment(ctx context.Context, id int64) error {
	return gone(repeatable(ctx, mayComment, func() error {
		_, _, err := c.api.Reactions.CreateIssueCommentReaction(ctx, c.owner, c.name, id, eyes)
		return err
	}))
}

// ReactToLineComment puts eyes on a comment in a review thread.
func (c *Client) ReactToLineComment(ctx context.Context, id int64) error {
	return gone(repeatable(ctx, "pull-requests: write", func() error {
		_, _, err := c.api.Reactions.CreatePullRequestCommentReaction(ctx, c.owner, c.name, id, eyes)
		return err
	}))
}

// ReactToIssue puts eyes on an issue or a pull request.
func (c *Client) ReactToIssue(ctx context.Context, number int) error {
	return gone(repeatable(ctx, mayComment, func() error {
		_, _, err := c.api.Reactions.CreateIssueReaction(ctx, c.owner, c.name, number, eyes)
		return err
	}))
}
