package workflows

import (
	"context"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/transactional"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/workflows/internal/tree"
)

// compareWithBranch looks at what earlier legs, and people, have pushed.
func (p *publication) compareWithBranch(ctx context.Context, store *filesystem.Storage, work *built) error {
	leg := p.task.Leg()
	if leg.Parent == "" {
		return nil
	}
	if leg.Parent != leg.Base {
		parent, err := p.git.Fetch(ctx, plumbing.NewHash(leg.Parent), store)
		if err != nil {
			return err
		}
		work.parentTree = parent.TreeHash
	} else {
		work.parentTree = work.baseTree
	}
	if leg.Base == p.task.Base {
		return nil
	}
	if err := p.describeWhole(ctx, store, work); err != nil {
		p.note("The list of changed files covers only the work since %.10s, because the rest could not be read: %v", leg.Base, err)
	}
	return nil
}

// describeWhole lists the pull request's whole change, of which a leg that started from the branch holds only a part.
func (p *publication) describeWhole(ctx context.Context, store *filesystem.Storage, work *built) error {
	fork, err := p.api.MergeBase(ctx, p.task.BaseBranch, p.task.Leg().Base)
	if err != nil {
		return err
	}
	origin, err := p.git.Fetch(ctx, plumbing.NewHash(fork), store)
	if err != nil {
		return err
	}
	objects := transactional.NewObjectStorage(store, work.objects)
	entries, err := tree.Diff(objects, origin.TreeHash, work.tree)
	if err != nil {
		return err
	}
	before, err := tree.Before(objects, origin.TreeHash, entries)
	if err == nil {
		// What is on the branch already is not this leg's to be refused.
		p.report.Changed, _ = changeset.Review(&changeset.Set{Entries: entries}, before, nil)
	}
	return err
}
