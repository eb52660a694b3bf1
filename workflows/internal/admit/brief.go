package admit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows/internal/admit/foreign"
	"github.com/surehand-dev/surehand/workflows/internal/command"
	"github.com/surehand-dev/surehand/workflows/internal/github"
	"github.com/surehand-dev/surehand/workflows/internal/record"
	"github.com/surehand-dev/surehand/workflows/internal/repo"
	"github.com/surehand-dev/surehand/workflows/internal/status"
)

// briefing gathers from GitHub what the agent needs to know for a request.
type briefing struct{ *repo.Repo }

// What the agent is told of an issue or a pull request is bounded, in bytes, to leave it room to work.
const (
	maxSubjectBytes = 64 << 10
	maxRemarkBytes  = 4 << 10
	maxHunkBytes    = 1500
	maxThreadsBytes = 60 << 10
	maxLogBytes     = 10 << 10
	maxThreads      = 100
	maxRemarks      = 10

	admitJob = "admit"
)

// subjectText is a task's text: the issue or pull request as it was when the person asked.
func (a *admission) subjectText() string {
	e := a.event
	marked := func(kind string) string {
		return foreign.MarkTitled(kind, e.Author, e.Title, e.Description, maxSubjectBytes)
	}
	if a.ask.Verb == command.Ask {
		kind := "issue"
		if e.Pull {
			kind = "pull request"
		}
		return fmt.Sprintf("%s\n\nThat is a maintainer's question on %s %d. %s\n\n%s", a.ask.Words, kind, e.Number, repo.DataNotice, marked(kind))
	}
	if e.Pull {
		return fmt.Sprintf("You are working on the branch of pull request %d.\n\n%s\n\n%s", e.Number, repo.DataNotice, marked("pull request"))
	}
	return fmt.Sprintf("%s\n\nThat is a maintainer's request on issue %d. %s\n\n%s", a.ask.Words, e.Number, repo.DataNotice, marked("issue"))
}

// takeUp gives the leg a request, with what the agent needs to know for it as things are now.
func (r briefing) takeUp(ctx context.Context, task *record.Record, leg *record.Leg, ask record.Ask) (err error) {
	request := &record.Request{Ask: ask}
	var details string
	switch {
	case ask.Verb == command.FixCI:
		details, err = r.failingChecks(ctx, task, cmp.Or(ask.Commit, leg.Parent))
	case ask.Verb == command.Merge:
		details, err = r.draftMerge(ctx, task, leg, request)
	case task.PullRequest != nil:
		details, err = r.openThreads(ctx, task.PullRequest.Number, request)
	}
	if err != nil {
		return err
	}
	if m := task.Legs.Request().Merge; request.Merge == nil && m != nil && leg.Base == m.Draft {
		request.Merge, details = m, status.Paragraphs(conflictsText(m), details) // the workspace still holds that merge
	}
	request.Text = strings.TrimSpace(fmt.Sprintf("%sA maintainer now asks:\n%s\n\n%s", unfinished(task, ask), record.Spell(ask), details))
	if earlier := task.Legs.RequestLeg(); earlier != nil {
		earlier.Request.Text, earlier.Request.Threads = "", nil // only the standing request is read again
	}
	leg.Request = request
	return nil
}

// unfinished keeps a request that failed from being forgotten because another came after it.
func unfinished(task *record.Record, ask record.Ask) string {
	earlier := task.Legs.Request()
	if len(task.Legs) > 0 && task.Leg().TurnedDown() {
		return "The request before this one was turned down. Do only what is asked now.\n\n"
	}
	if earlier.Key == "" || earlier.Key == ask.Key || earlier.Verb != "" || task.Stopped() || task.Leg().Ended == result.Clean && task.Leg().Delivered {
		return ""
	}
	return "This earlier request was not finished:\n" + earlier.Words + task.Clarified(earlier.Key) + "\n\n"
}

func (r briefing) failingChecks(ctx context.Context, task *record.Record, commit string) (string, error) {
	// A run that a review started shows among the pull request's checks.
	jobs, err := r.API.Actions().FailedJobs(ctx, commit, func(run int64, job string) bool { return run == r.Run.ID || task.Legs.Knows(run) || job == admitJob })
	if err != nil {
		return "", fmt.Errorf("the failing checks could not be read: %w", err)
	}
	if len(jobs) == 0 {
		return "", r.whyNoFailure(ctx, commit)
	}
	parts := []string{fmt.Sprintf("These checks failed on commit %.10s. Reproduce each here if you can. %s", commit, repo.DataNotice)}
	if len(jobs) == github.MaxFailedJobs {
		parts[0] += " Further checks may have failed too."
	}
	for _, job := range jobs {
		parts = append(parts, foreign.MarkLog("log of "+job.Name, job.Log, maxLogBytes))
	}
	return strings.Join(parts, "\n\n"), nil
}

// whyNoFailure tells CI that waits for a person from CI that only needs time.
func (r briefing) whyNoFailure(ctx context.Context, commit string) error {
	file, _ := r.Run.Workflow()
	ci, err := r.API.Actions().WaitingCI(ctx, commit, file)
	if err != nil {
		return fmt.Errorf("the workflow runs of commit %.10s could not be read: %w", commit, err)
	}
	advice := `If the pull request shows "Approve workflows to run", select that first. If what failed is a commit status, which has no log, say what to fix`
	switch {
	case ci.AwaitsApproval:
		advice = `Its CI is held for approval: select "Approve workflows to run" on the pull request, and ask again once a check has failed`
	case ci.UnderWay:
		advice = "Its CI is still under way: ask again once a check has failed"
	}
	return unfit{fmt.Errorf("no check has failed on the branch's latest commit, %.10s. %s", commit, advice)}
}

// unfit is a request that cannot be done as things are, so that keeping it would only block those behind it.
type unfit struct{ error }

func (r briefing) openThreads(ctx context.Context, pull int, request *record.Request) (string, error) {
	threads, err := r.API.Threads(ctx, pull)
	if err != nil {
		return "", fmt.Errorf("the review threads could not be read: %w", err)
	}
	if len(threads) == 0 {
		return "", nil
	}
	asked := func(thread github.Thread) bool {
		return slices.ContainsFunc(thread.Remarks, func(remark github.Remark) bool { return slices.Contains(request.LineComments, remark.ID) })
	}
	others := slices.DeleteFunc(slices.Clone(threads), asked)
	threads = append(slices.DeleteFunc(threads, func(thread github.Thread) bool { return !asked(thread) }), others...)

	var text strings.Builder
	text.WriteString("These review threads are unresolved. Deal with those that the request covers, and answer each of them with the reply tool. " + repo.DataNotice)
	for i, thread := range threads {
		if i == maxThreads || text.Len() > maxThreadsBytes {
			fmt.Fprintf(&text, "\n\n%d more threads did not fit. Say so when you finish.", len(threads)-i)
			break
		}
		request.Threads = append(request.Threads, record.Thread{ID: thread.ID, Path: thread.Path, Asked: asked(thread)})
		text.WriteString(threadText(thread, asked(thread)))
	}
	return text.String(), nil
}

func threadText(thread github.Thread, asked bool) string {
	head := fmt.Sprintf("\n\nThread %d, on %q line %d", thread.ID, thread.Path, thread.Line)
	if thread.Outdated {
		head += " of an earlier commit"
	}
	if asked {
		head += ", where the request was made"
	}
	parts := []string{head + ":", foreign.MarkLog("diff hunk", thread.Hunk, maxHunkBytes)}
	for i, remark := range thread.Remarks {
		if i == 0 || i >= len(thread.Remarks)-maxRemarks {
			parts = append(parts, foreign.Mark("review comment", cmp.Or(remark.Author, "ghost"), remark.Body, maxRemarkBytes))
		} else if i == 1 {
			parts = append(parts, fmt.Sprintf("[shortened: %d comments are left out]", len(thread.Remarks)-maxRemarks-1))
		}
	}
	return strings.Join(parts, "\n")
}
