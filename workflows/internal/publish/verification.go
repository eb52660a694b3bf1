package publish

import (
	"context"
	"slices"

	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows/internal/git/tree"
	"github.com/surehand-dev/surehand/workflows/internal/repo"
)

// judgeGiven settles the outcome of a verification, by the trees of the commits that admit has fixed. Nothing is pushed.
func (p *publication) judgeGiven(ctx context.Context) {
	given, change := p.report.Verify, p.work.Change
	if change != nil && change.Base != given.Base {
		given.Base = "" // the commit was checked alone
	}
	leg, err := repo.WithStore(func(store *filesystem.Storage) (*built, error) { return p.buildGiven(ctx, store) })
	if err != nil {
		p.problem("The check could not be confirmed: %v. Re-run the publish job.", repo.ExplainDenial("reading the commit", "contents: write", err))
		return
	}
	p.judge(leg)
	if check := p.work.Result.Check; check != nil && check.Tree != leg.tree.String() {
		p.problem("The check does not count: it ran on the tree %.40q, but the commit has the tree %s. Re-run all jobs.", check.Tree, leg.tree)
		return
	}
	p.delivered = true
}

// buildGiven lists the changed files only if the run job's change set leads from the base to the commit.
func (p *publication) buildGiven(ctx context.Context, store *filesystem.Storage) (*built, error) {
	given, change := p.report.Verify, p.work.Change
	commits := slices.DeleteFunc([]string{given.Commit, given.Base}, func(commit string) bool { return commit == "" })
	trees, err := p.repo.FetchTrees(ctx, store, slices.Compact(commits)...)
	if err != nil {
		return nil, err
	}
	leg := &built{tree: trees[0], baseTree: trees[len(trees)-1]}
	if change == nil {
		return leg, nil
	}
	if made, err := tree.Build(store, leg.baseTree, change.Entries, memory.NewStorage()); err != nil || made != leg.tree {
		p.note("The run job's change set does not lead to the commit, so the changed files are not listed.")
		return leg, nil
	}
	before, err := tree.Before(store, leg.baseTree, change.Entries)
	p.report.Changed, _ = changeset.Review(change, before, nil) // no publishing rule applies
	return leg, err
}

// keepOnlyCheck drops all that the run job says of an agent, since none ran.
func (p *publication) keepOnlyCheck() {
	r := p.report
	*r = result.Result{Schema: r.Schema, Task: r.Task, Outcome: r.Outcome, Ended: r.Ended, Reason: r.Reason, Image: r.Image, Used: result.Used{Seconds: r.Used.Seconds},
		RefusedHosts: r.RefusedHosts, NeedsYou: r.NeedsYou, Notes: r.Notes, Delivery: r.Delivery, Verify: new(*p.task.Verify)}
}
