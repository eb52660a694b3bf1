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

// Needs is what a task waits for from people.
type Needs []result.Need

func isQuestion(need result.Need) bool { return need.Kind == result.NeedsAnswer }

// PlanWaits reports whether a plan waits for approval.
func (n Needs) PlanWaits() bool { return slices.ContainsFunc(n, task.IsPlan) }

// Questions returns those of intake that wait for an answer.
func (n Needs) Questions() []result.Need { return task.OfKind(n, result.NeedsAnswer) }

// OnlyQuestionsWait reports whether an answer in plain words is all that the task needs.
func (n Needs) OnlyQuestionsWait() bool { return len(n) > 0 && len(n.Questions()) == len(n) }

// DropQuestions leaves the other Needs.
func (n *Needs) DropQuestions() { *n = slices.DeleteFunc(*n, isQuestion) }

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
