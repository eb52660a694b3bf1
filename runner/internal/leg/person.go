package leg

import (
	"context"

	"github.com/surehand-dev/surehand/runner/internal/agent"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/result"
)

// approved asks a person about something that is no tool call. Without an answer it returns agent.ErrWaiting, and the
// next leg must ask again with the same key, for which one answer holds for good.
func (l *Leg) approved(ctx context.Context, key, action, why string) (bool, error) {
	j, digest := l.Journal, journal.Digest(model.Call{Name: "approval", Arguments: key})
	answer := j.Decided(digest, l.Memory.Decisions)
	if answer == "" {
		j.Raise(result.Need{Kind: "approval", Action: action, Why: why, Digest: digest})
		if err := j.Commit(); err != nil {
			return false, err
		}
		if needs := j.Needs(); l.Person != nil {
			l.Progress.Idle()
			answer = l.Person(ctx, needs[len(needs)-1])
		}
		if answer == "" {
			return false, agent.ErrWaiting
		}
		j.Decide(answer, "")
	}
	return answer == result.Approve, nil
}
