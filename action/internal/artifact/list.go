package artifact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/workflows"
)

// Artifact is a finished upload, under the name given to Upload. Its size is the zip's; act reports a folder's instead.
type Artifact = workflows.Artifact

// stored is an artifact as the service lists it. GitHub spells members in
// snake case and act in camel case; protobuf's JSON allows both.
type stored struct {
	jobIDs
	ID     int64  `json:"database_id,string"`
	Name   string `json:"name"`
	Size   int64  `json:"size,string"`
	Digest string `json:"digest"`

	CamelRun string `json:"workflowRunBackendId"`
	CamelJob string `json:"workflowJobRunBackendId"`
	CamelID  int64  `json:"databaseId,string"`
}

// GivenName is an artifact's name without the suffix that Upload may have added.
func GivenName(stored string) string {
	name, _, _ := strings.Cut(stored, spareSuffix)
	return name
}

// List returns this run's artifacts, sorted by name. Where a re-run has left
// several of one name, only the newest is there.
func (c *Client) List(ctx context.Context) ([]Artifact, error) {
	all, err := c.list(ctx, 0)
	if err != nil {
		return nil, fmt.Errorf("list artifacts: %w", err)
	}
	var artifacts []Artifact
	for _, s := range all {
		artifacts = append(artifacts, Artifact{ID: s.ID, Name: GivenName(s.Name), Size: s.Size})
	}
	slices.SortFunc(artifacts, func(a, b Artifact) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(b.ID, a.ID)) // ids rise with time
	})
	return slices.CompactFunc(artifacts, func(a, b Artifact) bool { return a.Name == b.Name }), nil
}

// list returns the artifact with this id, or all for 0.
func (c *Client) list(ctx context.Context, id int64) ([]stored, error) {
	var reply struct{ Artifacts []stored }
	err := c.retry(ctx, func() error {
		return c.call(ctx, "ListArtifacts", request{jobIDs: c.job, IDFilter: id}, &reply)
	})
	if err != nil {
		return nil, err
	}
	for i := range reply.Artifacts {
		s := &reply.Artifacts[i]
		s.Run, s.Job, s.ID = cmp.Or(s.Run, s.CamelRun), cmp.Or(s.Job, s.CamelJob), cmp.Or(s.ID, s.CamelID)
	}
	return reply.Artifacts, nil
}

// Delete removes this run's artifacts whose names match. It uses none of the repository's REST requests, and passes
// over those that the service does not serve.
func (c *Client) Delete(ctx context.Context, match func(name string) bool) error {
	all, err := c.list(ctx, 0)
	if err != nil {
		return fmt.Errorf("list artifacts: %w", err)
	}
	for _, s := range all {
		if !match(s.Name) {
			continue
		}
		err := c.retry(ctx, func() error {
			return c.call(ctx, "DeleteArtifact", request{jobIDs: s.jobIDs, Name: s.Name}, &struct{}{})
		})
		if err != nil && !errors.Is(err, ErrNotServed) {
			return fmt.Errorf("delete artifact %q: %w", s.Name, err)
		}
	}
	return nil
}
