package workflows

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows/internal/command"
	"github.com/surehand-dev/surehand/workflows/internal/event"
	"github.com/surehand-dev/surehand/workflows/internal/record"
)

// answerTo returns what the request says to intake's questions, or nothing if it is no answer.
func (a *admission) answerTo(task *record.Record) string {
	if a.ask.Verb == command.Reply {
		return a.ask.Words
	}
	e := a.event
	inOwnWords := e != nil && a.ask.Verb == "" && e.Kind != event.Label && a.ask.Words != reviewWords
	if !inOwnWords || task == nil || !task.OnlyQuestionsWait() || task.Taker(a.ask.Key) != 0 || e.At.Before(task.Leg().Questioned) {
		return ""
	}
	return command.AsReply(a.ask.Words)
}

func questionsText(task *record.Record) string {
	var quotes []string
	for _, need := range task.Questions() {
		quotes = append(quotes, result.Quote(strings.TrimSpace(need.Action+" "+need.Why), maxQuoteBytes))
	}
	if len(quotes) == 0 {
		return ""
	}
	return paragraphs("Before it starts, the model would like to know:", paragraphs(quotes...),
		fmt.Sprintf("Reply with `%s` and your answer, in your own words, or copy this:", task.Config.GitHub.Trigger), copyLines(task, task.AnswerCommand()),
		"To go ahead with the request as it is:", copyLines(task, "resume "+task.ID))
}

// askPeople puts questions or a plan in a new comment where the request was made, since an edit notifies nobody.
func (p *publication) askPeople(ctx context.Context) {
	task := p.task
	if task.Status == nil || len(task.Questions()) == 0 && !task.PlanWaits() {
		return
	}
	marker := fmt.Sprintf("surehand question %s %d", task.ID, task.Leg().Number)
	body := paragraphs(p.heading(task, task.Standing()), needsText(task))
	if _, err := p.api.PostOnce(ctx, cmp.Or(task.Request().Number, task.Status.Number), marker, task.Leg().Started, body); err != nil {
		p.unwritten("The comment that asks you", err)
	}
}
