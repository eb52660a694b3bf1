package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	gh "github.com/google/go-github/v66/github"

	"github.com/surehand-dev/surehand/workflows/internal/github/retry"
)

// ErrExpired is GitHub's answer for an artifact past its retention.
var ErrExpired = errors.New("the artifact has expired")

// Artifact is a finished upload of a workflow run.
type Artifact struct {
	ID      int64
	Name    string
	Size    int64
	Expired bool
}

// Artifacts lists a run's artifacts. A run that was deleted has none.
func (c *Actions) Artifacts(ctx context.Context, runID int64) ([]Artifact, error) {
	found, err := fetchAll(ctx, "actions: read", func(page gh.ListOptions) ([]*gh.Artifact, *gh.Response, error) {
		list, response, err := c.api.Actions.ListWorkflowRunArtifacts(ctx, c.owner, c.name, runID, &page)
		return cmp.Or(list, &gh.ArtifactList{}).Artifacts, response, err
	})
	if err != nil && !notFound(err) {
		return nil, err
	}
	artifacts := make([]Artifact, len(found))
	for i, a := range found {
		artifacts[i] = Artifact{ID: a.GetID(), Name: a.GetName(), Size: a.GetSizeInBytes(), Expired: a.GetExpired()}
	}
	return artifacts, nil
}

// Download writes an artifact's zip to w, and refuses one of more than limit bytes.
func (c *Actions) Download(ctx context.Context, id int64, w io.Writer, limit int64) error {
	var written int64
	return retry.Do(ctx, func() error {
		ctx, cancel := context.WithTimeout(ctx, downloadTime)
		defer cancel()
		address, reply, err := c.api.Actions.DownloadArtifact(ctx, c.owner, c.name, id, 0)
		body, err := openStored(ctx, address, reply, err)
		if err != nil {
			return err
		}
		defer body.Close()
		source := passing{body}
		if _, err := io.CopyN(io.Discard, source, written); err != nil {
			return err
		}
		n, err := io.Copy(w, io.LimitReader(source, limit+1-written))
		written += n
		if written > limit {
			return fmt.Errorf("the artifact is larger than the limit of %d bytes", limit)
		}
		return err
	})
}

// DeleteArtifact takes one that is already gone for deleted.
func (c *Actions) DeleteArtifact(ctx context.Context, id int64) error {
	err := repeatable(ctx, "actions: write", func() error {
		_, err := c.api.Actions.DeleteArtifact(ctx, c.owner, c.name, id)
		return err
	})
	if notFound(err) {
		return nil
	}
	return err
}
