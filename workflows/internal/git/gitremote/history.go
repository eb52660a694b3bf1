package gitremote

import (
	"context"

	"github.com/go-git/go-billy/v5/util"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/surehand-dev/surehand/workflows/internal/github/retry"
)

// FetchWithTags stores a commit with all that lies behind it, and the tags on those commits.
func (r *Remote) FetchWithTags(ctx context.Context, commit plumbing.Hash, into *filesystem.Storage) error {
	refs, err := r.Refs(ctx)
	if err != nil {
		return err
	}
	err = retry.Do(ctx, func() error {
		_, err := r.fetchOnce(ctx, []plumbing.Hash{commit}, 0, into, capability.IncludeTag)
		// The store keeps what it had of a download that failed.
		parts, _ := util.Glob(into.Filesystem(), "objects/pack/tmp_*") // the pattern is valid
		for _, part := range parts {
			_ = into.Filesystem().Remove(part) // git passes over one that stays
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, tag := range refs.Under("refs/tags/") {
		name := plumbing.NewTagReferenceName(tag)
		hash := refs.Get(name.String())
		if name.Validate() != nil || into.HasEncodedObject(hash) != nil {
			continue
		}
		if err := into.SetReference(plumbing.NewHashReference(name, hash)); err != nil {
			return err
		}
	}
	return nil
}
