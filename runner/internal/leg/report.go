package leg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/internal/agent"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/result"
)

// end records why the leg cannot end clean. The first cause stands, and later ones become notes.
func (l *Leg) end(ctx context.Context, err error) {
	if err == nil {
		return
	}
	stop := &agent.Stop{Ending: result.Crash, Reason: err.Error()}
	switch {
	case ctx.Err() != nil:
		stop = &agent.Stop{Ending: result.Killed, Reason: "Surehand was told to stop."}
	case errors.Is(err, syscall.ENOSPC):
		stop.Reason = fmt.Sprintf("The disk is full (%v). Free some space, and resume the task.", err)
	default:
		errors.As(err, &stop)
	}
	if reason := l.redact.Replace(stop.Reason); l.result.Ended == result.Clean {
		l.result.Ended, l.result.Reason, l.result.ResumeAt = stop.Ending, reason, stop.ResumeAt
	} else if reason != l.result.Reason {
		l.result.Notes = append(l.result.Notes, reason)
	}
}

// cannot stops the leg over something that the user can put right.
func cannot(format string, args ...any) error {
	return &agent.Stop{Ending: result.Other, Reason: fmt.Sprintf(format, args...)}
}

// note adds a remark to the report, once.
func (l *Leg) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(l.result.Notes, text) {
		l.result.Notes = append(l.result.Notes, text)
	}
}

func (l *Leg) report() {
	l.Journal.Note(journal.Note{}) // brings the leg's time up to now
	l.account(&l.result)
	l.Journal.Note(journal.Note{Result: &l.result})
	if err := l.Journal.Commit(); !errors.Is(err, ledger.ErrFenced) || l.result.Ended == result.Clean {
		l.end(context.Background(), err)
	}
}

func (l *Leg) account(r *result.Result) {
	answer := r.Said // with its unresolved claims taken out
	l.Journal.Account(r)
	l.accountStages(r)
	r.Controls = l.Journal.Controls.Events
	r.Model = cmp.Or(l.Journal.LastOwn().Model, r.Model)
	r.Said, r.RefusedHosts = cmp.Or(answer, l.redact.Replace(r.Said)), l.network.Refused()
	for i := range r.NeedsYou {
		r.NeedsYou[i].Action = l.redact.Replace(r.NeedsYou[i].Action)
	}
	for i := range r.Effects {
		r.Effects[i].Action = l.redact.Replace(r.Effects[i].Action)
	}
}

// accountStages reports the criteria and the review only for the change that they saw.
func (l *Leg) accountStages(r *result.Result) {
	stages, digest := l.Journal.Stages, "none"
	if r.Ended != result.Killed && l.change != nil && l.change.publishable() {
		digest = l.change.Digest()
	}
	if r.Plan != nil && (stages.Tested != digest || r.Check != nil && r.Plan.Tree != "" && r.Plan.Tree != r.Check.Tree) {
		plan := *r.Plan
		plan.Tree, plan.Criteria = "", slices.Clone(plan.Criteria)
		for i := range plan.Criteria {
			plan.Criteria[i].Met, plan.Criteria[i].Output = nil, ""
		}
		r.Plan = &plan
	}
	if stages.Reviewed == digest || l.reviewers() == 0 && r.Review == nil || len(r.Changed) == 0 {
		return
	}
	review := result.Review{}
	if r.Review != nil {
		review = *r.Review
	}
	switch r.Review = &review; {
	case l.reviewers() == 0:
		review.Skipped = "it has changed since the last round, and the preset now has no reviewer."
	case len(r.Refused) > 0:
		review.Skipped = "it was refused."
	case r.Outcome == result.Fail:
		review.Skipped = "the check failed."
	case stages.Tested == digest && l.unmetCriteria() != "":
		review.Skipped = "a criterion of the plan is not met."
	default:
		review.Skipped = "the run ended first."
	}
}
