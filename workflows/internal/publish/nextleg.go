package publish

import (
	"context"
	"fmt"
	"strings"

	"github.com/surehand-dev/surehand/runner/result"
)

// sayHowToGoOn covers the endings for which the report does not say it itself.
func (p *publication) sayHowToGoOn() {
	switch leg := p.task.Leg(); {
	case leg.PolicyStop: // its reason says what to do
	case leg.Denied:
		p.note("Nothing is pushed for a plan that was denied.")
	case leg.Declined:
		p.note("If you disagree with intake: %s.", p.task.HowToResume())
	case p.report.Ended == result.Other && len(p.report.NeedsYou) == 0:
		p.note("Remove the cause; then, %s.", p.task.HowToResume())
	}
}

// planNextLeg settles what follows this leg before the pull request is written, so that it can say so.
func (p *publication) planNextLeg() {
	if p.report.Ended == result.Paused && len(p.report.NeedsYou) == 0 && !p.task.Stopped() {
		limit := p.task.Config.Budget.Legs
		p.report.Delivery.Continued = p.task.Legs.InARow() < limit
		if !p.report.Delivery.Continued {
			p.note("No further leg was started, because budget.legs allows %d in a row.", limit)
		}
	}
}

// startNextLeg dispatches this workflow again. Should a retry start a second run, admit turns that one away.
func (p *publication) startNextLeg(ctx context.Context) bool {
	file, ref := p.repo.Run.Workflow()
	kind, ref, _ := strings.Cut(ref, "/")
	if kind != "heads" && kind != "tags" { // a review's run has its pull request's merge ref
		ref = p.task.BaseBranch
		if refs, err := p.repo.Git.Refs(ctx); err == nil {
			ref = refs.DefaultBranch
		}
	}
	err := p.repo.API.Actions().Dispatch(ctx, file, ref, "resume "+p.task.ID)
	if err == nil {
		return true
	}
	p.note("The next leg could not be started: %v; %s.", err, p.task.HowToResume())
	leg := p.task.Leg()
	leg.Continues = false
	// If this fails too, the person's own resume only counts as an automatic one.
	_ = p.task.Save(ctx, p.repo.Git, fmt.Sprintf("End leg %d without a next one", leg.Number))
	return false
}

// planCheck has a next leg check finished work that reached the branch together with other people's commits.
func (p *publication) planCheck() {
	task := p.task
	if p.report.Ended != result.Clean || task.Config.Accept == nil || len(task.Inbox.Queue) > 0 {
		return // there is no check, or the leg that follows runs it anyway
	}
	p.report.Delivery.Continued = !task.Stopped() && task.Legs.InARow() < task.Config.Budget.Legs
	if p.report.Delivery.Continued {
		p.note("The next leg only runs the check, and asks no model.")
	} else {
		p.note("To run the check, which asks no model: %s.", task.HowToResume())
	}
}
