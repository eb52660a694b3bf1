// Package github is the part of GitHub's API that Surehand uses, for one repository.
package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	gh "github.com/google/go-github/v66/github"

	"github.com/surehand-dev/surehand/workflows/internal/retry"
)

// ErrGone is the answer about something that was deleted, or never existed.
var ErrGone = errors.New("it is not on GitHub, and may have been deleted")

const (
	// maxReplyBytes holds a page of a hundred comments of the greatest length.
	maxReplyBytes = 64 << 20
	pageSize      = 100
	// maxListPages holds the artifacts of all 51 attempts that a run can have.
	maxListPages = 300
)

// Client makes requests about one repository. Every method waits out rate limits and passing failures.
type Client struct {
	api         *gh.Client
	owner, name string
	// login is whose the token is, once that has been asked.
	login atomic.Pointer[string]
}

// New returns a client for the repository owner/name.
func New(apiURL *url.URL, owner, name, token string) *Client {
	api := gh.NewClient(&http.Client{Transport: bounded{}, Timeout: 30 * time.Second, CheckRedirect: sameOrigin}).WithAuthToken(token)
	base := *apiURL
	base.Path = strings.TrimSuffix(base.Path, "/") + "/"
	api.BaseURL = &base
	api.UserAgent = "surehand"
	return &Client{api: api, owner: owner, name: name}
}

// bounded ends a reply at maxReplyBytes, since go-github reads each one whole.
type bounded struct{}

func (bounded) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxReplyBytes)
	}
	return response, err
}

// sameOrigin stops redirects to other servers, to which go-github would send the token too.
func sameOrigin(next *http.Request, via []*http.Request) error {
	first := via[0].URL
	if len(via) >= 5 || next.URL.Host != first.Host || next.URL.Scheme != first.Scheme {
		return http.ErrUseLastResponse
	}
	return nil
}

// classify marks the failures of a go-github call that are worth another try.
func classify(err error) error {
	var (
		primary   *gh.RateLimitError
		secondary *gh.AbuseRateLimitError
		refusal   *gh.ErrorResponse
	)
	switch {
	case err == nil:
		return nil
	case errors.As(err, &primary):
		return retry.Limited(err, retry.Until(primary.Rate.Reset.Time))
	case errors.As(err, &secondary):
		return retry.Limited(err, secondary.GetRetryAfter())
	case errors.As(err, new(*http.MaxBytesError)):
		return fmt.Errorf("GitHub's reply is over the limit of %d MiB", maxReplyBytes>>20)
	case !errors.As(err, &refusal):
		// No reply, or half of one.
		return retry.Later(err)
	case says(err, http.StatusForbidden, "rate limit") && refusal.Response.Header.Get("Retry-After") == "":
		return retry.Limited(err, 0)
	default:
		return retry.Classify(err, refusal.Response)
	}
}

// says reports whether err is a reply with this status that holds the lower-case phrase.
func says(err error, status int, phrase string) bool {
	var refusal *gh.ErrorResponse
	if !errors.As(err, &refusal) || refusal.Response.StatusCode != status {
		return false
	}
	text := refusal.Message
	for _, detail := range refusal.Errors {
		text += "\n" + detail.Message
	}
	return strings.Contains(strings.ToLower(text), phrase)
}

func notFound(err error) bool { return says(err, http.StatusNotFound, "") }

// explain names the permission that a request needs, if the token was why it failed.
func explain(err error, permission string) error {
	if says(err, http.StatusForbidden, "not accessible") || refusedAs(err, "FORBIDDEN") {
		return errors.New(`GitHub refused the token; give this job the permission "` + permission + `"`)
	}
	return err
}

// gone turns "not found", in REST's words or GraphQL's, into ErrGone.
func gone(err error) error {
	if notFound(err) || says(err, http.StatusGone, "") || refusedAs(err, "NOT_FOUND") {
		return ErrGone
	}
	return err
}

// repeatable makes a go-github call that does no harm if it takes effect twice.
func repeatable(ctx context.Context, permission string, call func() error) error {
	return explain(retry.Do(ctx, func() error { return classify(call()) }), permission)
}

// allPages collects a paged list.
func allPages[T any](list func(gh.ListOptions) ([]T, *gh.Response, error)) ([]T, error) {
	var all []T
	page := gh.ListOptions{PerPage: pageSize}
	for range maxListPages {
		items, response, err := list(page)
		if err != nil {
			return nil, classify(err)
		}
		all = append(all, items...)
		if response.NextPage <= page.Page {
			return all, nil
		}
		page.Page = response.NextPage
	}
	return nil, fmt.Errorf("GitHub's list is over the limit of %d items", maxListPages*pageSize)
}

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
