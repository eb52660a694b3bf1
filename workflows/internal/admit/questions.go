package admit

import (
	"github.com/surehand-dev/surehand/workflows/internal/command"
	"github.com/surehand-dev/surehand/workflows/internal/github/event"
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
