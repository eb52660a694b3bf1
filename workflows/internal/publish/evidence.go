package publish

import (
	"cmp"
	"errors"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/changeset/split"
	"github.com/surehand-dev/surehand/runner/config"
	stored "github.com/surehand-dev/surehand/runner/detect/tree"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows/internal/git/tree"
)

// runs are the trees on which the check must have run, as worked out here. One that is zero is not needed.
type runs struct {
	accept                           config.Accept
	base, changed, oldTests, oldCode plumbing.Hash
	edits                            []result.TestEdit
	doubts                           []string
}

// runsFor takes nothing from the run job. objects has both trees, and store has base.
func runsFor(store *filesystem.Storage, objects storer.EncodedObjectStorer, base, changed plumbing.Hash, accept config.Accept) (runs, error) {
	wanted := runs{accept: accept, base: base, changed: changed}
	if accept == nil || base == changed {
		return wanted, nil
	}
	entries, err := tree.Changes(objects, base, changed)
	if errors.Is(err, tree.ErrOversize) {
		wanted.doubts = []string{"The tests could not be compared with the base's, because " + err.Error() + "."}
		return wanted, nil
	} else if err != nil {
		return wanted, err
	}
	parts, err := split.Of(&changeset.Set{Entries: entries}, stored.Stored(store, base), accept)
	if err != nil {
		return wanted, err
	}
	treeOf := func(set *changeset.Set) (plumbing.Hash, error) {
		if set == nil {
			return plumbing.ZeroHash, nil
		}
		return tree.Build(store, base, set.Entries, memory.NewStorage())
	}
	wanted.edits, wanted.doubts = parts.Edits(), parts.Doubts
	wanted.oldTests, err = treeOf(parts.OldTests)
	if err == nil {
		wanted.oldCode, err = treeOf(parts.OldCode)
	}
	return wanted, err
}

// kept returns the check if it ran the task's own command on that very tree, and otherwise nil.
func (w runs) kept(check *result.Check, on plumbing.Hash) *result.Check {
	if on.IsZero() || !check.IsOf(w.accept) || check.Tree != on.String() {
		return nil
	}
	return result.Accept(check)
}

// judge lets into the report only the runs that count, and what follows from them.
func (w runs) judge(claimed *result.Claimed, report *result.Result) {
	report.Baseline, report.Check = w.kept(claimed.Baseline, w.base), w.kept(claimed.Check, w.changed)
	if claimed.Check != nil && !claimed.Check.IsOf(w.accept) {
		report.Notes = append(report.Notes, "The run job reported a check that is not the task's acceptance command, so it does not count.")
	}
	if report.Check == nil {
		return
	}
	said := cmp.Or(claimed.Evidence, &result.Evidence{})
	evidence := result.Accept(said)
	evidence.OldTests, evidence.OldCode = w.kept(said.OldTests, w.oldTests), w.kept(said.OldCode, w.oldCode)
	evidence.FirstTry, evidence.Edits = w.kept(said.FirstTry, w.changed), w.edits
	report.Tests, report.Evidence = result.Accept(claimed.Tests), evidence

	doubts := slices.Clone(w.doubts)
	// Once the verdict cannot be PASS, the runner may leave out the runs that remain.
	open := report.Check.Passed() && !result.Weakened(report.Tests, evidence)
	demand := func(what string, needed bool, claimed, kept *result.Check) {
		if kept != nil || claimed == nil && !needed {
			return
		}
		if open {
			doubts = append(doubts, "The run job gave no run of "+what+" that counts.")
		}
		evidence.Unbuilt, evidence.ByExitCode, evidence.Hunks = nil, false, result.Hunks{}
		if report.Tests != nil {
			report.Tests.Fixed = nil
		}
	}
	if w.base != w.changed {
		demand("the check on the base", true, claimed.Baseline, report.Baseline)
	}
	demand("the base's tests on the new code", !w.oldTests.IsZero(), said.OldTests, evidence.OldTests)
	demand("the new tests on the base's code", !w.oldCode.IsZero(), said.OldCode, evidence.OldCode)
	for _, doubt := range doubts {
		if report.Check.Passed() && !slices.Contains(evidence.Doubts, doubt) {
			evidence.Doubts = append(evidence.Doubts, doubt)
		}
	}
}
