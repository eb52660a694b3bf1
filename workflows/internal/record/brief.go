package record

import (
	"fmt"

	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/runner/task"
)

const maxGoalBytes = 500

// Said is the person's own words.
func (a Ask) Said() task.Brief { return task.Says(task.Request, a.Actor, a.Words) }

// Clarified returns what follows a request's words: each round of questions about it.
func (r *Record) Clarified(request string) (rounds task.Brief) {
	for _, round := range r.Rounds {
		if round.Request == request {
			rounds = rounds.Answered(round.Questions, "A maintainer answers: ", round.By, round.Answer)
		}
	}
	return rounds
}

// Briefing is all that the next leg is asked: the first words and the standing request, each with its answers.
func (r *Record) Briefing() task.Brief {
	brief := r.Then(r.Clarified(""))
	if request := r.Legs.Request(); request.Text != "" {
		brief = task.Paragraphs(brief, request.Then(r.Clarified(request.Key)))
		if !r.Adopted {
			brief = task.Framing("The task began with these words:\n").Then(brief)
		}
	}
	switch {
	case r.Status == nil: // it was typed, so all its words are a maintainer's
	case r.Adopted:
		brief.Goal = fmt.Sprintf("Do what is asked on pull request %d.", r.PullRequest.Number)
	case r.Asked:
		brief.Goal = "Answer the question."
	case r.Issue != 0:
		brief.Goal = fmt.Sprintf("Resolve issue %d.", r.Issue)
	default: // it was typed, and a comment has come since
		brief.Goal = result.SafeProse(result.Headline(r.Text, maxGoalBytes))
	}
	return brief
}
