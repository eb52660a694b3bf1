package workflows

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows/internal/gitremote"
	"github.com/surehand-dev/surehand/workflows/internal/record"
)

const maxSubject = 72

// subjectOf counts characters, so that a title in another script is cut no sooner than an English one.
func subjectOf(text string) string {
	whole := []rune(result.Headline(text, utf8.UTFMax*(maxSubject+1)))
	return result.Headline(text, max(maxSubject, len(string(whole[:min(len(whole), maxSubject)]))))
}

// title is the subject of the pull request and its first commit. No word of it comes from the model.
func title(task *record.Record) string {
	return cmp.Or(subjectOf(cmp.Or(task.Title, task.Text)), "Surehand task "+task.ID)
}

func message(task *record.Record) string {
	subject, requester := title(task), task.Requester
	if ask := task.Request().Ask; ask.Actor != "" {
		subject, requester = cmp.Or(subjectOf(spell(ask)), subject), ask.Actor
	}
	if task.Merging() != nil {
		subject = result.Headline("Merge "+task.BaseBranch+" into "+task.Branch, maxSubject)
	}
	return fmt.Sprintf("%s\n\nRequested-by: %s\nSurehand-Task: %s\nSurehand-Leg: %d\n", subject, requester, task.ID, task.Leg().Number)
}

// parents are those of the latest leg's commit, unless someone has pushed meanwhile.
func parents(task *record.Record) []plumbing.Hash {
	leg := task.Leg()
	hashes := []plumbing.Hash{plumbing.NewHash(cmp.Or(leg.Parent, leg.Base))}
	if m := task.Merging(); m != nil {
		hashes = append(hashes, plumbing.NewHash(m.Theirs))
	}
	return hashes
}

// commitLeg makes the latest leg's commit from its arguments and the record alone, so that a retry makes the same one.
func commitLeg(task *record.Record, tree plumbing.Hash, parents []plumbing.Hash, objects *memory.Storage) (plumbing.Hash, error) {
	return gitremote.Commit(objects, tree, message(task), task.Leg().Started, parents...)
}

// recognise reports whether a publish job made this commit for the latest leg, and whether on someone's newer one.
func recognise(task *record.Record, commit *object.Commit) (ours, rebased bool) {
	again, err := commitLeg(task, commit.TreeHash, commit.ParentHashes, memory.NewStorage())
	// GitHub dates a commit that it signs, so that one cannot be made again.
	signed := task.Config.GitHub.Verified && commit.PGPSignature != "" && isBot(commit.Author.Name) &&
		commit.Committer.Email == "noreply@github.com" && strings.TrimSpace(commit.Message) == strings.TrimSpace(message(task))
	ours = err == nil && again == commit.Hash || signed
	return ours, ours && !slices.Equal(commit.ParentHashes, parents(task))
}

// push moves the branch forward by the leg's one commit.
func (p *publication) push(ctx context.Context, work *built) (plumbing.Hash, error) {
	leg := p.task.Leg()
	if !work.pushed.IsZero() {
		return work.pushed, nil
	}
	tree, onto, old := work.tree, parents(p.task), plumbing.NewHash(leg.Parent)
	if !work.newTip.IsZero() {
		tree, onto, old = work.rebasedTree, []plumbing.Hash{work.newTip}, work.newTip
	}
	commit, err := commitLeg(p.task, tree, onto, work.objects)
	unchanged := tree == work.parentTree && len(onto) == 1
	if unchanged {
		commit = old // the swap then only makes sure that the branch is still there
	}
	madeOnce := leg.Rebased || p.task.Config.GitHub.Verified
	switch {
	case err != nil:
		return commit, err
	case leg.Commit != "" && leg.Commit != commit.String() && !madeOnce:
		return commit, gitremote.ErrMoved
	case leg.Commit != "" && (p.task.PullRequest != nil || madeOnce):
		// People may since have added to the branch, or merged and deleted it.
		return plumbing.NewHash(leg.Commit), nil
	case unchanged:
		return commit, p.pusher.git.Push(ctx, gitremote.Swap{Ref: gitremote.BranchRef(p.task.Branch), Old: old, New: commit, Objects: work.objects})
	}
	wanted := shipment{branch: p.task.Branch, old: old, tree: tree, onto: onto, objects: work.objects}
	commit, err = p.ship(ctx, wanted)
	if gitremote.RefusedForWorkflows(err) && (old.IsZero() || p.task.Merging() != nil) {
		commit, _, err = p.shipWithNewWorkflows(ctx, wanted, err)
		work.rebased = err == nil
	}
	return commit, err
}

// shipment is the leg's commit before it is made, and the branch that is to move to it from old.
type shipment struct {
	branch    string
	old, tree plumbing.Hash
	onto      []plumbing.Hash
	objects   *memory.Storage
}

func (p *publication) ship(ctx context.Context, s shipment) (plumbing.Hash, error) {
	commit, err := p.makeCommit(ctx, message(p.task), s.tree, s.onto, s.objects)
	if err != nil {
		return commit, err
	}
	return commit, p.pusher.git.Push(ctx, gitremote.Swap{Ref: gitremote.BranchRef(s.branch), Old: s.old, New: commit, Objects: s.objects})
}

// makeCommit has GitHub make the same commit again, if it is to be signed. The tree goes up by git, which keeps modes
// and links and takes one request.
func (p *publication) makeCommit(ctx context.Context, message string, tree plumbing.Hash, onto []plumbing.Hash, objects *memory.Storage) (plumbing.Hash, error) {
	unsigned, err := gitremote.Commit(objects, tree, message, p.task.Leg().Started, onto...)
	if err != nil || !p.task.Config.GitHub.Verified {
		return unsigned, err
	}
	if err := p.pusher.park(ctx, p.task.ID, unsigned, objects); err != nil {
		return unsigned, err
	}
	var hashes []string
	for _, parent := range onto {
		hashes = append(hashes, parent.String())
	}
	signed, err := p.pusher.api.SignedCommit(ctx, tree.String(), hashes, message)
	return plumbing.NewHash(signed), err
}

// park puts a commit on the server without touching any branch.
func (r *repository) park(ctx context.Context, task string, commit plumbing.Hash, objects *memory.Storage) error {
	return r.git.Push(ctx, gitremote.Swap{Ref: fmt.Sprintf("refs/surehand/drafts/%s/%s", task, commit), New: commit, Objects: objects})
}
