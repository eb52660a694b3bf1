package record

import (
	"fmt"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/result"
)

const (
	maxRounds = 20
	// maxAnswerBytes keeps all rounds together well within a record and a model's context.
	maxAnswerBytes = 16 << 10
	// planAction is how the runner begins the Need for a plan's approval.
	planAction = "Follow the plan: "
)

// Round is intake's questions about a request, and a person's answer.
type Round struct {
	// Request is the Key of that request, or empty for the task's first words.
	Request   string   `json:"request,omitempty"`
	Questions []string `json:"questions"`
	Answer    string   `json:"answer"`
	By        string   `json:"by"`
}

func isQuestion(need result.Need) bool { return need.Kind == "question" }

// IsPlan reports whether the need is for the approval of a plan, and not of a call.
func IsPlan(need result.Need) bool {
	return need.Kind == "approval" && strings.HasPrefix(need.Action, planAction)
}

// PlanWaits reports whether a plan waits for approval.
func (r *Record) PlanWaits() bool { return slices.ContainsFunc(r.Needs, IsPlan) }

// Questions returns those of intake that wait for an answer.
func (r *Record) Questions() []result.Need {
	return slices.DeleteFunc(slices.Clone(r.Needs), func(need result.Need) bool { return !isQuestion(need) })
}

// OnlyQuestionsWait reports whether an answer in plain words is all that the task needs.
func (r *Record) OnlyQuestionsWait() bool {
	return len(r.Needs) > 0 && len(r.Questions()) == len(r.Needs)
}

// DropQuestions leaves the other Needs.
func (r *Record) DropQuestions() { r.Needs = slices.DeleteFunc(r.Needs, isQuestion) }

// AnswerCommand is what people are told to type.
func (r *Record) AnswerCommand() string { return "answer " + r.ID + " YOUR ANSWER" }

// NewRound pairs an answer with the questions that wait. It stores nothing.
func (r *Record) NewRound(answer, by string) (Round, error) {
	round := Round{Request: r.Legs.Request().Key, Answer: answer, By: by}
	for _, need := range r.Questions() {
		round.Questions = append(round.Questions, need.Action)
	}
	switch {
	case len(round.Questions) == 0:
		return round, fmt.Errorf("task %s has no question open; %s", r.ID, r.waitsFor())
	case len(answer) > maxAnswerBytes:
		return round, fmt.Errorf("the answer is over %d KB; shorten it", maxAnswerBytes>>10)
	case len(r.Rounds) >= maxRounds:
		return round, fmt.Errorf("task %s has had %d answers, which is the limit; %s", r.ID, maxRounds, r.HowToResume())
	}
	return round, nil
}

// Clarified returns what follows a request's words in the agent's text: each round of questions about it.
func (r *Record) Clarified(request string) string {
	var text strings.Builder
	for _, round := range r.Rounds {
		if round.Request != request {
			continue
		}
		for _, question := range round.Questions {
			text.WriteString("\n\nYou asked: " + question)
		}
		text.WriteString("\n\nA maintainer answers: " + round.Answer)
	}
	return text.String()
}
