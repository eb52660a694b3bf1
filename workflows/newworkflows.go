package workflows

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/memory"
	"github.com/go-git/go-git/v5/storage/transactional"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/workflows/internal/gitremote"
	"github.com/surehand-dev/surehand/workflows/internal/merge"
	"github.com/surehand-dev/surehand/workflows/internal/tree"
)

const (
	workflowFolder = ".github/workflows/"
	// maxBaseMoves bounds how often the workflow files may change again while the work is being moved.
	maxBaseMoves = 3
)

// pushWithNewWorkflows delivers work whose workflow files the base branch has since replaced. GitHub lets a job's
// token push only such files as some branch has now, so the checked tree itself cannot be pushed.
func (p *publication) pushWithNewWorkflows(ctx context.Context, work *built, refusal error) (commit plumbing.Hash, err error) {
	var tried plumbing.Hash
	for range maxBaseMoves {
		refs, err := p.git.Refs(ctx)
		if err != nil {
			return commit, err
		}
		tip := refs.Branch(p.task.BaseBranch)
		if tip.IsZero() {
			tip = refs.Branch(refs.DefaultBranch)
		}
		if tip == tried {
			break
		}
		tried = tip
		refusal = withStore(func(store *filesystem.Storage) (err error) {
			commit, err = p.pushAfter(ctx, store, work, tip, tip == refs.Branch(p.task.BaseBranch))
			return err
		})
		if !gitremote.RefusedForWorkflows(refusal) {
			break
		}
	}
	work.rebased = refusal == nil
	return commit, refusal
}

// pushAfter puts the work on top of tip. If they conflict, or tip is not the base branch's, it takes only tip's
// workflow files, and leaves the rest to the pull request.
func (p *publication) pushAfter(ctx context.Context, store *filesystem.Storage, work *built, tip plumbing.Hash, ofBase bool) (plumbing.Hash, error) {
	onto, old := parents(p.task), plumbing.NewHash(p.task.Leg().Parent)
	// The last parent is the one that came from the base branch.
	outdated := &onto[len(onto)-1]
	trees, err := p.fetchTrees(ctx, store, p.task.Leg().Base, outdated.String(), tip.String())
	if err != nil {
		return plumbing.ZeroHash, err
	}
	then, now := trees[1], trees[2]
	made := copyOfObjects(work.objects)
	merged, conflicts, err := merge.Trees(transactional.NewObjectStorage(store, made), then, now, work.tree, "", "", made)
	if err == nil && len(conflicts) == 0 && ofBase {
		*outdated = tip
		commit, err := p.pushTree(ctx, old, merged, onto, made)
		if err == nil {
			p.task.Leg().Onto = tip.String()
		}
		return commit, err
	}

	made = copyOfObjects(work.objects)
	all := transactional.NewObjectStorage(store, made)
	entries, err := tree.Diff(all, then, now)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	entries = slices.DeleteFunc(entries, func(e changeset.Entry) bool { return !strings.HasPrefix(e.Path, workflowFolder) })
	if then, err = tree.Build(all, then, entries, made); err != nil {
		return plumbing.ZeroHash, err
	}
	if merged, err = tree.Build(all, work.tree, entries, made); err != nil {
		return plumbing.ZeroHash, err
	}
	subject := fmt.Sprintf("Take the workflow files of %.10s\n", tip)
	if *outdated, err = p.makeCommit(ctx, subject, then, []plumbing.Hash{*outdated}, made); err != nil {
		return plumbing.ZeroHash, err
	}
	return p.pushTree(ctx, old, merged, onto, made)
}

// copyOfObjects keeps what one try makes out of the next one's push.
func copyOfObjects(objects *memory.Storage) *memory.Storage {
	copied := memory.NewStorage()
	maps.Copy(copied.Objects, objects.Objects)
	return copied
}

// whyUnchecked says why the branch holds more than the tree that the leg checked.
func (p *publication) whyUnchecked() string {
	if p.task.Leg().Parent != "" && p.task.Merging() == nil {
		return "Someone pushed to the branch during this leg. Its change was put on top of theirs, and the two have not been checked together."
	}
	return fmt.Sprintf("The workflow files on %s changed during the task, and GitHub refuses a push that holds the old ones. "+
		"The work was joined with the newer commits, or with their workflow files alone, and has not been checked that way; %s.", p.task.BaseBranch, p.task.HowToResume())
}
