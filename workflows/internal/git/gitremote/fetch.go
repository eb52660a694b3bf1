package gitremote

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
	"github.com/go-git/go-git/v5/plumbing/storer"

	"github.com/surehand-dev/surehand/workflows/internal/github/retry"
)

// Fetch stores one commit with its trees and files, and none of its history.
func (r *Remote) Fetch(ctx context.Context, commit plumbing.Hash, into storer.Storer) (*object.Commit, error) {
	if _, err := r.FetchHistory(ctx, []plumbing.Hash{commit}, 1, into); err != nil {
		return nil, err
	}
	return object.GetCommit(into, commit)
}

// FetchHistory stores this many commits behind each of wants, or all for 0. It returns those whose parents it left out.
func (r *Remote) FetchHistory(ctx context.Context, wants []plumbing.Hash, depth int, into storer.Storer) (shallow []plumbing.Hash, err error) {
	return retry.Get(ctx, func() ([]plumbing.Hash, error) { return r.fetchOnce(ctx, wants, depth, into) })
}

func (r *Remote) fetchOnce(ctx context.Context, wants []plumbing.Hash, depth int, into storer.Storer) ([]plumbing.Hash, error) {
	session, err := r.client.NewUploadPackSession(r.endpoint, r.auth)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	if _, err := session.AdvertisedReferencesContext(ctx); err != nil {
		return nil, classify(err)
	}
	request := packp.NewUploadPackRequest()
	request.Wants = slices.Clone(wants) // they get sorted
	request.Depth = packp.DepthCommits(depth)
	for _, name := range []capability.Capability{capability.Shallow, capability.OFSDelta, capability.Sideband64k, capability.NoProgress} {
		if err := request.Capabilities.Set(name); err != nil {
			return nil, err
		}
	}
	response, err := session.UploadPack(ctx, request)
	if err != nil && strings.Contains(err.Error(), "not our ref") {
		return nil, fmt.Errorf("the repository has no commit %s; if its branch was rewritten or deleted, start the task again", wants[0])
	}
	if err != nil {
		return nil, classify(err)
	}
	defer response.Close()
	return response.Shallows, classify(packfile.UpdateObjectStorage(into, sideband.NewDemuxer(sideband.Sideband64k, response)))
}
