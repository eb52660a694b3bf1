package leg

import (
	"context"
	"errors"
	"fmt"

	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/result"
)

// An attempt is the task's own conversation in its own container, so that it survives a crash like any other work.
// Attempts take turns, and the first to pass the check wins, so that none is paid for in vain.

// errNextAttempt ends an attempt that has lost.
var errNextAttempt = errors.New("the attempt failed the check")

// openAttempts applies to a task's first request alone: a later one builds on work that must not be thrown away.
func (l *Leg) openAttempts() {
	hard := rated(l.Journal.Stages, false, false, true)
	switch {
	case !hard || l.preset.Attempts < 2 || l.config.Accept == "" || len(l.Journal.Messages) > 0:
	case l.onHost():
		l.note("This hard task got one attempt: without a sandbox, remote effects cannot be switched off for more.")
	default:
		l.Journal.Advance(func(s *journal.Stages) {
			s.Attempts, s.Racing = &result.Attempts{Made: 1, Allowed: l.preset.Attempts}, true
		})
	}
}

// judgeAttempt keeps one that changes something and passes, or else the last, which can then be repaired.
func (l *Leg) judgeAttempt(check *result.Check) error {
	j := l.Journal
	if !j.Stages.Racing {
		return nil
	}
	attempts := *j.Stages.Attempts
	if check.Passed() && len(l.change.Set.Entries) > 0 || attempts.Made >= attempts.Allowed {
		j.Advance(func(s *journal.Stages) { s.Racing = false })
		return nil
	}
	attempts.Made++
	l.Progress.Stage("That attempt did not pass. Attempt %d of %d starts in a new sandbox.", attempts.Made, attempts.Allowed)
	j.Note(journal.Note{Restart: true})
	j.Advance(func(s *journal.Stages) { s.Attempts = &attempts })
	hint := fmt.Sprintf("This is attempt %d, from the untouched repository. The one before changed nothing, or did not pass the check.", attempts.Made)
	if check != nil && !check.Passed() {
		hint += " Its output ended:\n" + tail(check.Output)
	}
	j.Tell(hint)
	return errors.Join(errNextAttempt, j.Commit())
}

// replaceSandbox leaves no sandbox if it fails, so that nothing of the attempt that lost can be collected.
func (l *Leg) replaceSandbox(ctx context.Context) (err error) {
	l.agent.Close()
	l.lost, l.objections = nil, nil
	if l.agent, err = l.startContainer(ctx); err != nil {
		return cannot("The sandbox for the next attempt could not start: %v", err)
	}
	if err = l.setUpAgent(ctx); err == nil {
		l.beginning, err = l.agent.Begin(ctx)
	}
	if err != nil {
		l.agent.Close()
		l.agent = nil
	}
	return err
}

func (l *Leg) attemptAdvice() string {
	if !l.Journal.Stages.Racing || len(l.config.Network.Effect)+len(l.config.Tools)+len(l.config.MCPServers) == 0 {
		return ""
	}
	return "\n\nThis is one of several attempts, so whatever acts on a server is switched off. If the task needs that, say what remains to do."
}
