package record

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/runner/task"
)

// Decide returns the decision that a person's answer about the effect with this number amounts to. With no number,
// the answer is for the only Need that it fits. With no answer there is no decision, and an error only if the task
// cannot go on without one.
func (r *Record) Decide(effect string, answer result.Answer, by string) (*result.Decision, error) {
	id := ""
	if effect != "" {
		id = r.ID + "-" + effect
	}
	if len(r.Needs) > 0 && r.Needs[0].ID == r.doubtID() && (task.Settles(answer) != result.NeedsOutcome || id != "" && id != r.doubtID()) {
		doubt := r.Needs[0]
		return nil, fmt.Errorf("task %s cannot go on by itself, because of %s: %s. To answer, %s", r.ID, doubt.Action, doubt.Why, r.howToSay(task.Commands(doubt)...))
	}
	if answer == "" {
		return nil, nil
	}
	need, err := task.Pick(r.Needs, id, answer)
	switch {
	case err == nil:
		return new(task.Decide(need, answer, by)), nil
	case errors.Is(err, task.ErrSeveral):
		return nil, fmt.Errorf("task %s waits for several answers, so give the whole id; %s", r.ID, r.waitsFor())
	case effect == "":
		return nil, fmt.Errorf("task %s has not asked for that answer; %s", r.ID, r.waitsFor())
	}
	if errors.Is(err, task.ErrNotAsked) {
		for _, earlier := range slices.Backward(r.Memory.Decisions) {
			if earlier.ID == id {
				return nil, fmt.Errorf("%s was already answered with %s by %s, and an answer counts once; %s", id, earlier.Answer, earlier.By, r.waitsFor())
			}
		}
	}
	return nil, fmt.Errorf("task %s has not asked for that answer about %s; %s", r.ID, id, r.waitsFor())
}

// Settle stores a decision, and takes away its Need.
func (r *Record) Settle(decision result.Decision) {
	r.Needs = slices.DeleteFunc(r.Needs, func(need result.Need) bool { return need.ID == decision.ID })
	r.Memory.Decisions = append(r.Memory.Decisions, decision)
	// Admit leaves this gap itself after a leg with no pin.
	if source := r.Legs.Source(); decision.ID == r.doubtID() && source != nil && source.Pin != "" {
		r.Memory.LastEffect += effectGap
	}
}

func quoted(prefix string, commands []string) string {
	return `"` + prefix + strings.Join(commands, `" or "`+prefix) + `"`
}

func (r *Record) waitsFor() string {
	var commands []string
	for _, need := range r.Needs {
		if !isQuestion(need) {
			commands = append(commands, quoted("", task.Commands(need)))
		}
	}
	if len(r.Needs.Questions()) > 0 {
		commands = append(commands, quoted("", []string{r.AnswerCommand()}))
	}
	if len(commands) == 0 {
		return "it waits for nothing: " + r.HowToResume()
	}
	return "it waits for " + strings.Join(commands, ", and for ")
}
