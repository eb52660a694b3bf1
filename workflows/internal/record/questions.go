package record

import (
	"fmt"
	"slices"

	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/runner/task"
)

const (
	maxRounds = 20
	// maxAnswerBytes keeps all rounds together well within a record and a model's context.
	maxAnswerBytes = 16 << 10
)

// Round is intake's questions about a request, and a person's answer.
type Round struct {
	// Request is the Key of that request, or empty for the task's first words.
	Request   string   `json:"request,omitempty"`
	Questions []string `json:"questions"`
	Answer    string   `json:"answer"`
	By        string   `json:"by"`
}

func isQuestion(need result.Need) bool { return need.Kind == result.NeedsAnswer }

// PlanWaits reports whether a plan waits for approval.
func (r *Record) PlanWaits() bool { return slices.ContainsFunc(r.Needs, task.IsPlan) }

// Questions returns those of intake that wait for an answer.
func (r *Record) Questions() []result.Need { return task.OfKind(r.Needs, result.NeedsAnswer) }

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
	round := Round{Request: r.Legs.Request().Key, Questions: task.Questions(r.Needs), Answer: answer, By: by}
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
