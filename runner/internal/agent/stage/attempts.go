package stage

import (
	"context"
	"errors"
	"fmt"

	"github.com/surehand-dev/surehand/runner/internal/agent/conversation"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/verify"
	"github.com/surehand-dev/surehand/runner/result"
)

// attemptsStage gives a hard task several attempts. Each is the task's own conversation in its own sandbox, so that it
// survives a crash like any other work. They take turns, and the first to pass the check wins, so that none is paid for in vain.
type attemptsStage struct{ *base }

// ErrNextAttempt ends an attempt that has lost.
var ErrNextAttempt = errors.New("the attempt failed the check")

// advice begins the attempts, for a task's first request alone: a later one builds on work that must not be thrown away.
func (st attemptsStage) advice() string {
	hard := conversation.Rated(st.Journal.Stages, false, false, true)
	switch {
	case !hard || st.preset.Attempts < 2 || st.Config.Accept == nil || len(st.Journal.Messages) > 0:
	case !st.Workspace.Traits().Isolated:
		st.Note("This hard task got one attempt: without a sandbox, remote effects cannot be switched off for more.")
	default:
		st.Journal.Advance(func(s *journal.Stages) {
			s.Attempts, s.Racing = &result.Attempts{Made: 1, Allowed: st.preset.Attempts}, true
		})
	}
	if !st.Journal.Stages.Racing || len(st.Config.Network.Effect)+len(st.Config.Tools)+len(st.Config.MCPServers) == 0 {
		return ""
	}
	return "\n\nThis is one of several attempts, so whatever acts on a server is switched off. If the task needs that, say what remains to do."
}

func (st attemptsStage) finished() bool { return st.Journal.Stages.Racing }

// judge keeps one that changes something and passes with no test weakened, or else the last, which can then be repaired.
func (st attemptsStage) judge(ctx context.Context) (bool, string, error) {
	j := st.Journal
	if !j.Stages.Racing {
		return true, "", nil
	}
	found, err := st.checker.Examine(ctx)
	if err != nil {
		return false, "", err
	}
	attempts := *j.Stages.Attempts
	if found != nil && found.Check.Passed() && !found.Weakened() && len(st.checker.Change.Set.Entries) > 0 && !j.Finish().GaveUp() ||
		attempts.Made >= attempts.Allowed {
		j.Advance(func(s *journal.Stages) { s.Racing = false })
		return true, "", nil
	}
	attempts.Made++
	st.Progress.Stage("That attempt did not pass. Attempt %d of %d starts in a new sandbox.", attempts.Made, attempts.Allowed)
	j.Note(journal.Note{Restart: true})
	j.Advance(func(s *journal.Stages) { s.Attempts = &attempts })
	hint := fmt.Sprintf("This is attempt %d, from the untouched repository. The one before changed nothing, or did not pass the check.", attempts.Made)
	if found.Weakened() {
		hint += " It had changed or removed tests in order to pass."
	} else if found != nil && !found.Check.Passed() {
		hint += " Its output ended:\n" + verify.Printed(found.Check)
	}
	j.Tell(hint)
	return false, "", errors.Join(ErrNextAttempt, j.Commit())
}
