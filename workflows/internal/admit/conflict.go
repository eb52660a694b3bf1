package admit

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/surehand-dev/surehand/runner/task"
	"github.com/surehand-dev/surehand/workflows/internal/git/gitremote"
	"github.com/surehand-dev/surehand/workflows/internal/git/merge"
	"github.com/surehand-dev/surehand/workflows/internal/record"
	"github.com/surehand-dev/surehand/workflows/internal/repo"
)

const maxConflicts = 200

// draftMerge makes the leg start from a merge with the conflicts still in it. The agent's change set then holds only
// its resolutions, so the publishing rules judge those and not what the base branch brings.
func (r briefing) draftMerge(ctx context.Context, rec *record.Record, leg *record.Leg, request *record.Request) (none task.Brief, err error) {
	refs, err := r.Git.Refs(ctx)
	if err != nil {
		return none, err
	}
	if rec.PullRequest != nil {
		pull, err := r.API.Pull(ctx, rec.PullRequest.Number)
		if err != nil {
			return none, err
		}
		rec.BaseBranch = pull.Base // a person may have changed it
	}
	theirs := refs.Branch(rec.BaseBranch)
	if theirs.IsZero() || leg.Parent == "" {
		return none, unfit{errors.New("there is nothing to merge, because one of the two branches is gone")}
	}
	m := &record.Merge{Ours: leg.Parent, Theirs: theirs.String()}
	ancestor, err := r.API.MergeBase(ctx, m.Theirs, m.Ours)
	if err != nil {
		return none, fmt.Errorf("the branches' common commit could not be found: %w", err)
	}
	if ancestor == m.Theirs {
		return none, unfit{fmt.Errorf("there is nothing to merge: the branch already has all of %s", rec.BaseBranch)}
	}
	objects := memory.NewStorage()
	merged, err := repo.WithStore(func(store *filesystem.Storage) (merged plumbing.Hash, err error) {
		trees, err := r.FetchTrees(ctx, store, ancestor, m.Ours, m.Theirs)
		if err == nil {
			merged, m.Conflicts, err = merge.Trees(store, trees[0], trees[1], trees[2], rec.Branch, rec.BaseBranch, objects)
		}
		return merged, err
	})
	if err != nil {
		return none, err
	}
	if len(m.Conflicts) > maxConflicts {
		return none, unfit{fmt.Errorf("%d files conflict, and the limit is %d; merge by hand", len(m.Conflicts), maxConflicts)}
	}
	draft, err := gitremote.Commit(objects, merged, "Merge, with its conflicts unresolved\n", time.Now(), plumbing.NewHash(m.Ours), theirs)
	if err != nil {
		return none, err
	}
	if err := r.Park(ctx, rec.ID, draft, objects); err != nil {
		return none, unfit{fmt.Errorf("the merge could not be stored: %v. If workflow files differ between the branches, GitHub lets only a person merge them", err)}
	}
	m.Draft, leg.Base, leg.From, request.Merge = draft.String(), draft.String(), 0, m
	return conflicts(m), nil
}

func conflicts(m *record.Merge) task.Brief {
	if len(m.Conflicts) == 0 {
		return situation("The base branch is merged into your workspace already, with no conflict. See that the two sides work together, and change only what does not.")
	}
	lines := []string{"The base branch is merged into your workspace already, but for these conflicts. Resolve each, keeping what both sides " +
		"meant, and remove the markers. Do not run git merge."}
	for _, conflict := range m.Conflicts {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("- %q %s", conflict.Path, conflict.Why)))
	}
	return situation("%s", strings.Join(lines, "\n"))
}
