package gitremote

import (
	"context"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
	"github.com/go-git/go-git/v5/plumbing/storer"

	"github.com/surehand-dev/surehand/workflows/internal/retry"
)

// Fetch stores one commit with its trees and files, and none of its history.
func (r *Remote) Fetch(ctx context.Context, commit plumbing.Hash, into storer.Storer) (*object.Commit, error) {
	if err := retry.Do(ctx, func() error { return r.fetchOnce(ctx, commit, into) }); err != nil {
		return nil, err
	}
	return object.GetCommit(into, commit)
}

func (r *Remote) fetchOnce(ctx context.Context, commit plumbing.Hash, into storer.Storer) error {
	session, err := r.client.NewUploadPackSession(r.endpoint, r.auth)
	if err != nil {
		return err
	}
	defer session.Close()
	if _, err := session.AdvertisedReferencesContext(ctx); err != nil {
		return classify(err)
	}
	request := packp.NewUploadPackRequest()
	request.Wants = []plumbing.Hash{commit}
	request.Depth = packp.DepthCommits(1)
	for _, name := range []capability.Capability{capability.Shallow, capability.OFSDelta, capability.Sideband64k, capability.NoProgress} {
		if err := request.Capabilities.Set(name); err != nil {
			return err
		}
	}
	response, err := session.UploadPack(ctx, request)
	if err != nil && strings.Contains(err.Error(), "not our ref") {
		return fmt.Errorf("the repository has no commit %s; if its branch was rewritten or deleted, start the task again", commit)
	}
	if err != nil {
		return classify(err)
	}
	defer response.Close()
	return classify(packfile.UpdateObjectStorage(into, sideband.NewDemuxer(sideband.Sideband64k, response)))
}
