package github

import (
	"context"
	"fmt"
	"net/url"

	gh "github.com/google/go-github/v66/github"

	"github.com/surehand-dev/surehand/workflows/internal/github/retry"
)

// Role returns what user is right now: "admin", "maintain", "write", or "" for anything less.
// A custom role counts as the one that it is based on.
func (c *Client) Role(ctx context.Context, user string) (string, error) {
	var level *gh.RepositoryPermissionLevel
	err := repeatable(ctx, "metadata: read", func() (err error) {
		level, _, err = c.api.Repositories.GetPermissionLevel(ctx, c.owner, c.name, url.PathEscape(user))
		return err
	})
	switch permission := level.GetPermission(); {
	case notFound(err):
		return "", nil
	case err != nil:
		return "", err
	case permission == "write" && (level.GetRoleName() == "maintain" || level.GetUser().GetPermissions()["maintain"]):
		return "maintain", nil
	case permission == "write" || permission == "admin":
		return permission, nil
	default:
		return "", nil
	}
}

// File returns the bytes of path at commit, or nil if there is no such file.
func (c *Client) File(ctx context.Context, commit, path string) ([]byte, error) {
	var file *gh.RepositoryContent
	err := retry.Do(ctx, func() (err error) {
		file, _, _, err = c.api.Repositories.GetContents(ctx, c.owner, c.name, path, &gh.RepositoryContentGetOptions{Ref: commit})
		return classify(err)
	})
	if notFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if file.GetType() != "file" || file.GetEncoding() != "base64" {
		return nil, fmt.Errorf("%s must be a plain file under 1 MB", path)
	}
	text, err := file.GetContent()
	return []byte(text), err
}
