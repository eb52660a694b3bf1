package task

import (
	"errors"
	"slices"

	"github.com/surehand-dev/surehand/runner/result"
)

// The ways in which an answer settles nothing. Each front end words them with its own commands.
var (
	ErrNotAsked  = errors.New("no such need waits")
	ErrWrongKind = errors.New("the need takes another kind of answer")
	ErrSeveral   = errors.New("the answer fits several needs")
)

// Settles returns the kind of need that an answer is for, or "" if it is no answer.
func Settles(answer result.Answer) result.NeedKind {
	switch answer {
	case result.Approve, result.Deny:
		return result.NeedsApproval
	case result.Landed, result.Retry:
		return result.NeedsOutcome
	}
	return ""
}

// Commands lists those that settle a need which is no question.
func Commands(need result.Need) []string {
	if need.Kind == result.NeedsApproval {
		return []string{"approve " + need.ID, "deny " + need.ID}
	}
	return []string{"resolve " + need.ID + " --landed", "resolve " + need.ID + " --retry"}
}

// Pick returns the need with this id, if the answer fits it. With no id, it returns the only need that the answer fits.
func Pick(needs []result.Need, id string, answer result.Answer) (result.Need, error) {
	named := slices.DeleteFunc(slices.Clone(needs), func(need result.Need) bool { return id != "" && need.ID != id })
	switch fitting := OfKind(named, Settles(answer)); {
	case len(fitting) == 1:
		return fitting[0], nil
	case len(fitting) > 1:
		return result.Need{}, ErrSeveral
	case len(named) > 0:
		return result.Need{}, ErrWrongKind
	}
	return result.Need{}, ErrNotAsked
}

// Decide ties an answer to the need's exact call.
func Decide(need result.Need, answer result.Answer, by string) result.Decision {
	return result.Decision{ID: need.ID, Digest: need.Digest, Answer: answer, By: by}
}

// Unused finds the decision that answers need, past the used ones: a retry that dies again needs a new answer.
func Unused(decisions []result.Decision, need result.Need, used int) (result.Decision, bool) {
	fitting := slices.DeleteFunc(slices.Clone(decisions), func(d result.Decision) bool {
		return d.ID != need.ID || d.Digest != need.Digest || Settles(d.Answer) != need.Kind
	})
	if used < 0 || used >= len(fitting) {
		return result.Decision{}, false
	}
	return fitting[used], true
}

// OfKind returns a copy of the needs of one kind.
func OfKind(needs []result.Need, kind result.NeedKind) []result.Need {
	return slices.DeleteFunc(slices.Clone(needs), func(need result.Need) bool { return need.Kind != kind })
}

// Questions returns the words of the needs that are questions.
func Questions(needs []result.Need) (questions []string) {
	for _, need := range OfKind(needs, result.NeedsAnswer) {
		questions = append(questions, need.Action)
	}
	return questions
}

// IsPlan reports whether the need is for the approval of a plan.
func IsPlan(need result.Need) bool {
	return need.Kind == result.NeedsApproval && (need.About == result.AboutPlan || aboutPlanV1(need))
}
