package github

import (
	"cmp"
	"context"
	"fmt"

	gh "github.com/google/go-github/v66/github"
)

// maxPages bounds a pull request's threads, and the comments of one thread or review, at a hundred a page.
const maxPages = 30

// Remark is a review's body, or a comment on a line.
type Remark struct {
	ID int64
	// Author is a login as REST gives it, so a bot's ends in "[bot]". It is "ghost" for a deleted account.
	Author, Body, Path string
	// Line is 0 for a remark on a whole file.
	Line   int
	Edited bool
}

// Thread is a conversation about a place in a pull request.
type Thread struct {
	// ID is that of its first comment.
	ID   int64
	Path string
	// Line is the original one if the thread is outdated.
	Line     int
	Outdated bool
	Hunk     string
	Remarks  []Remark
}

const (
	textFields  = `fullDatabaseId author { __typename login } body lastEditedAt`
	pageFields  = `pageInfo { hasNextPage endCursor }`
	remarksPart = ` fragment remarks on PullRequestReviewCommentConnection {
		` + pageFields + ` nodes { ` + textFields + ` path line originalLine diffHunk state } }`

	threadsQuery = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
		repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
			` + pageFields + ` nodes { id isResolved isOutdated path line originalLine comments(first: 100) { ...remarks } }
		} } } }` + remarksPart

	nodeQuery = `query($id: ID!, $after: String) { node(id: $id) {
		... on PullRequestReview { ` + textFields + ` comments(first: 100, after: $after) { ...remarks } }
		... on PullRequestReviewThread { comments(first: 100, after: $after) { ...remarks } }
		} }` + remarksPart
)

type connection struct {
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
	Nodes []node
}

// node has the fields of a review, a thread and a comment, which overlap for the most part.
type node struct {
	ID             string
	FullDatabaseID int64 `json:",string"`
	Author         struct {
		Kind  string `json:"__typename"`
		Login string
	}
	Body, LastEditedAt, Path, DiffHunk, State string
	Line, OriginalLine                        int
	IsResolved, IsOutdated                    bool
	Comments                                  connection
}

func (n node) remark() Remark {
	author := cmp.Or(n.Author.Login, "ghost")
	if n.Author.Kind == "Bot" {
		author += "[bot]"
	}
	return Remark{ID: n.FullDatabaseID, Author: author, Body: n.Body, Path: n.Path, Line: cmp.Or(n.Line, n.OriginalLine), Edited: n.LastEditedAt != ""}
}

// allNodes returns the nodes of page and of those after it.
func allNodes(what string, page connection, next func(after string) (connection, error)) ([]node, error) {
	nodes := page.Nodes
	for pages := 1; page.PageInfo.HasNextPage; pages++ {
		if pages == maxPages {
			return nil, fmt.Errorf("there are more than %d %s; open a new pull request for the branch", maxPages*pageSize, what)
		}
		var err error
		page, err = next(page.PageInfo.EndCursor)
		if err != nil {
			return nil, err
		}
		nodes = append(nodes, page.Nodes...)
	}
	return nodes, nil
}

func (c *Client) node(ctx context.Context, id, after string) (node, error) {
	var data struct{ Node node }
	err := c.graphQL(ctx, nodeQuery, variables{ID: id, After: after}, &data)
	return data.Node, gone(explain(err, "pull-requests: read"))
}

// submitted returns the comments of a review or thread, without those of a review that is still pending.
func (c *Client) submitted(ctx context.Context, id string, first connection) ([]Remark, error) {
	comments, err := allNodes("comments in one review or thread", first, func(after string) (connection, error) {
		parent, err := c.node(ctx, id, after)
		return parent.Comments, err
	})
	var remarks []Remark
	for _, comment := range comments {
		if comment.State != "PENDING" {
			remarks = append(remarks, comment.remark())
		}
	}
	return remarks, err
}

// ReviewTexts returns a review's body, even an empty one, and then its line comments.
// They come from GraphQL, since REST does not say what was edited.
func (c *Client) ReviewTexts(ctx context.Context, number int, reviewID int64) ([]Remark, error) {
	found, err := fetch(ctx, "pull-requests: read", func() (*gh.PullRequestReview, *gh.Response, error) {
		return c.api.PullRequests.GetReview(ctx, c.owner, c.name, number, reviewID)
	})
	if err != nil {
		return nil, gone(err)
	}
	review, err := c.node(ctx, found.GetNodeID(), "")
	if err != nil {
		return nil, err
	}
	remarks, err := c.submitted(ctx, found.GetNodeID(), review.Comments)
	if err != nil {
		return nil, err
	}
	return append([]Remark{review.remark()}, remarks...), nil
}

// Threads returns a pull request's unresolved review threads, oldest first.
func (c *Client) Threads(ctx context.Context, number int) ([]Thread, error) {
	page := func(after string) (connection, error) {
		var data struct {
			Repository struct {
				PullRequest struct{ ReviewThreads connection }
			}
		}
		err := c.graphQL(ctx, threadsQuery, variables{Owner: c.owner, Name: c.name, Number: number, After: after}, &data)
		return data.Repository.PullRequest.ReviewThreads, gone(explain(err, "pull-requests: read"))
	}
	first, err := page("")
	if err != nil {
		return nil, err
	}
	all, err := allNodes("review threads", first, page)
	if err != nil {
		return nil, err
	}
	var threads []Thread
	for _, thread := range all {
		if thread.IsResolved {
			continue
		}
		remarks, err := c.submitted(ctx, thread.ID, thread.Comments)
		if err != nil {
			return nil, err
		}
		if len(remarks) == 0 {
			continue
		}
		line := thread.Line
		if thread.IsOutdated || line == 0 {
			line = thread.OriginalLine
		}
		threads = append(threads, Thread{
			ID: remarks[0].ID, Path: thread.Path, Line: line, Outdated: thread.IsOutdated, Hunk: thread.Comments.Nodes[0].DiffHunk, Remarks: remarks,
		})
	}
	return threads, nil
}
