package publish

import (
	"cmp"
	"context"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/transactional"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/workflows/internal/git/merge"
	"github.com/surehand-dev/surehand/workflows/internal/git/tree"
	"github.com/surehand-dev/surehand/workflows/internal/repo"
)

// compareWithBranch looks at what earlier legs, and people, have pushed.
func (p *publication) compareWithBranch(ctx context.Context, store *filesystem.Storage, work *built) error {
	leg := p.task.Leg()
	if leg.Parent != "" && leg.Parent != leg.Base {
		parent, err := p.repo.Git.Fetch(ctx, plumbing.NewHash(leg.Parent), store)
		if err != nil {
			return err
		}
		work.parentTree = parent.TreeHash
	} else if leg.Parent != "" {
		work.parentTree = work.baseTree
	}
	if err := p.followTip(ctx, store, work); err != nil {
		return err
	}
	if p.task.Adopted && p.task.Legs.Merging() != nil && len(p.report.Changed) == 0 {
		return p.describeSince(store, work, work.parentTree) // the merge is all of the change
	}
	if p.task.Adopted && leg.Checks != 0 {
		origin, err := p.repo.Git.Fetch(ctx, plumbing.NewHash(p.task.Legs.Author(leg).Parent), store)
		if err != nil {
			return err
		}
		return p.describeSince(store, work, origin.TreeHash)
	}
	if leg.Parent == "" || leg.Base == p.task.Base || p.task.Adopted {
		return nil
	}
	if err := p.describeWhole(ctx, store, work); err != nil {
		p.note("The list of changed files covers only the work since %.10s, because the rest could not be read: %v", leg.Base, err)
	}
	return nil
}

// followTip finds an earlier try's commit, or puts the leg's change on top of what someone has pushed meanwhile.
// Where that cannot be done the push is refused, since it expects the old tip.
func (p *publication) followTip(ctx context.Context, store *filesystem.Storage, work *built) error {
	leg := p.task.Leg()
	if leg.Commit != "" {
		return nil
	}
	tip, err := p.repo.TipOf(ctx, p.task)
	if err != nil || tip == "" || tip == leg.Parent {
		return err
	}
	found, err := p.repo.Git.Fetch(ctx, plumbing.NewHash(tip), store)
	if err != nil {
		return err
	}
	if ours, rebased := repo.Recognise(p.task, found); ours && (rebased || found.TreeHash == work.tree) {
		work.pushed, work.rebased = found.Hash, rebased
		return nil
	}
	if leg.Parent == "" || p.task.Legs.Merging() != nil {
		return nil
	}
	merged, conflicts, err := merge.Trees(transactional.NewObjectStorage(store, work.objects), work.parentTree, found.TreeHash, work.tree, "", "", work.objects)
	if err == nil && len(conflicts) == 0 {
		work.rebased, work.newTip, work.rebasedTree, work.parentTree = true, found.Hash, merged, found.TreeHash
	}
	return err
}

// describeWhole lists the pull request's whole change, of which a leg that started from the branch holds only a part.
func (p *publication) describeWhole(ctx context.Context, store *filesystem.Storage, work *built) error {
	fork, err := p.repo.API.MergeBase(ctx, p.task.BaseBranch, p.task.Leg().Base)
	if err != nil {
		return err
	}
	origin, err := p.repo.Git.Fetch(ctx, plumbing.NewHash(fork), store)
	if err != nil {
		return err
	}
	return p.describeSince(store, work, origin.TreeHash)
}

func (p *publication) describeSince(store *filesystem.Storage, work *built, origin plumbing.Hash) error {
	objects := transactional.NewObjectStorage(store, work.objects)
	entries, err := tree.Diff(objects, origin, cmp.Or(work.rebasedTree, work.tree))
	if err != nil {
		return err
	}
	before, err := tree.Before(objects, origin, entries)
	if err == nil {
		// What is on the branch already is not this leg's to be refused.
		p.report.Changed, _ = changeset.Review(&changeset.Set{Entries: entries}, before, nil)
	}
	return err
}
