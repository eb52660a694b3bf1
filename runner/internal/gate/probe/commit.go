package probe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/surehand-dev/surehand/runner/text"
)

// maxHistory is how many commits and reflog entries are read. Beyond that, a moved branch is unclear.
const maxHistory = 2000

// history is what happened to a repository since the plan.
type history struct {
	// reflog is that of HEAD, the newest entry first.
	reflog []entry
	// gained and lost are the commits that the recorded branch has now and had not then, and the reverse.
	gained, lost []string
}

type entry struct{ commit, subject, message string }

func (r repository) historySince(ctx context.Context, now repository) (h history, err error) {
	limit := "--max-count=" + strconv.Itoa(maxHistory)
	tip := now.Head
	if r.Branch != "" && r.Branch != now.Branch {
		tip, err = commitAt(ctx, r.Dir, r.Branch)
		if err != nil {
			return h, err
		}
		tip = cmp.Or(tip, now.Head) // it may have been renamed
	}
	if tip == "" || now.Head == "" {
		return h, nil
	}
	if r.Head != "" {
		tip = r.Head + "..." + tip
	}
	commits, err := git(ctx, r.Dir, "rev-list", limit, "--left-right", tip, "--")
	if err != nil {
		return h, err
	}
	for _, commit := range commits {
		if commit[0] == '<' {
			h.lost = append(h.lost, commit[1:])
		} else {
			h.gained = append(h.gained, commit[1:])
		}
	}
	lines, err := git(ctx, r.Dir, "log", "--walk-reflogs", limit, "--format=%H%x00%s%x00%gs", "HEAD", "--")
	for _, line := range lines {
		if fields := strings.Split(line, "\x00"); len(fields) == 3 {
			h.reflog = append(h.reflog, entry{fields[0], fields[1], fields[2]})
		}
	}
	return h, err
}

// madeBy reports whether the entry is for a commit made under action. A hook's reset or stash inherits the action too,
// but only a commit has its own first line after it.
func (e entry) madeBy(action string) bool {
	line, is := strings.CutPrefix(e.message, action+":")
	return is && strings.HasPrefix(text.Squeeze(e.subject), text.Squeeze(line))
}

func (e entry) String() string { return fmt.Sprintf("%.12s %.200q", e.commit, e.subject) }

func (r repository) judge(now repository, h history, tag string) Finding {
	var kept, dropped []string
	for _, e := range slices.Backward(h.reflog) {
		switch {
		case !e.madeBy(tag) || slices.Contains(kept, e.String()):
		case slices.Contains(h.gained, e.commit):
			kept = append(kept, e.String())
		default:
			dropped = append(dropped, e.String())
		}
	}
	unmoved := now.Branch == r.Branch && now.Head == r.Head
	switch {
	case len(kept) >= r.Commits:
		return Finding{Landed, "git committed " + strings.Join(kept, " and ") + " on " + r.branchName()}
	case len(kept) > 0:
		return Finding{Unclear, fmt.Sprintf("of the command's %d commits, %s has only %s", r.Commits, r.branchName(), strings.Join(kept, " and "))}
	case unmoved && (len(dropped) == 0 || h.reflog[0].madeBy(tag)):
		// Git writes the reflog first, so a last entry that HEAD never followed is a kill between the two.
		return Finding{NotLanded, "the commit was not made"}
	case len(dropped) > 0:
		return Finding{Unclear, fmt.Sprintf("git made the commit %s, but it is not on %s now: it may have been reset, amended or rebased since",
			dropped[len(dropped)-1], r.branchName())}
	case now.Branch != r.Branch:
		return Finding{Unclear, fmt.Sprintf("the commit was meant for %s, and the checkout is now on %s", r.branchName(), now.branchName())}
	case !h.onlyOthersCommitted():
		return Finding{Unclear, r.branchName() + " has moved, and git's reflog (is it switched off?) does not show whether by this command: look at git log"}
	case r.Amends:
		return Finding{Unclear, "the commit was not amended, and amending now would rewrite a later one that someone else made"}
	}
	return Finding{NotLanded, "the commit was not made"}
}

// onlyOthersCommitted reports whether the branch only grew, and the reflog shows each new commit made without our tag.
func (h history) onlyOthersCommitted() bool {
	theirs := map[string]bool{}
	for _, e := range h.reflog {
		if e.madeBy("commit") || e.madeBy("commit (initial)") {
			theirs[e.commit] = true
		}
	}
	return len(h.lost) == 0 && len(h.gained) > 0 && len(h.gained) < maxHistory &&
		!slices.ContainsFunc(h.gained, func(commit string) bool { return !theirs[commit] })
}

func (r repository) branchName() string {
	return cmp.Or(strings.TrimPrefix(r.Branch, "refs/heads/"), "a detached HEAD")
}
