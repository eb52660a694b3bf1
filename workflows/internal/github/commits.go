package github

import (
	"context"
	"fmt"

	gh "github.com/google/go-github/v66/github"
)

// SignedCommit has GitHub make and sign a commit of a tree that it already has. It moves no branch, so a repeat
// only leaves a commit that nothing refers to. The hash differs from call to call.
func (c *Client) SignedCommit(ctx context.Context, tree string, parents []string, message string) (sha string, err error) {
	// GitHub signs only a commit that names no author and no committer.
	wanted := &gh.Commit{Message: &message, Tree: &gh.Tree{SHA: &tree}}
	for _, parent := range parents {
		wanted.Parents = append(wanted.Parents, &gh.Commit{SHA: &parent})
	}
	var made *gh.Commit
	err = repeatable(ctx, "contents: write", func() (err error) {
		made, _, err = c.api.Git.CreateCommit(ctx, c.owner, c.name, wanted, nil)
		return err
	})
	if err != nil {
		return "", err
	}
	if verification := made.GetVerification(); !verification.GetVerified() {
		return "", fmt.Errorf("GitHub does not show the commit as verified (%s); it signs for the workflow's token or an App's, never for a person's", verification.GetReason())
	}
	return made.GetSHA(), nil
}
