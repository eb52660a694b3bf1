package journal

import (
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/result"
)

// lastWord is the latest that the agent has said of its work.
type lastWord struct {
	said string
	// finish stands until the agent works again, so that a mere reply to a message of ours cannot raise it.
	finish *result.Finish
	// called means that the agent's latest message called finish.
	called bool
}

// Finished reports whether the agent has had the last word, with finish or with a message that has no call.
func (s *State) Finished() bool {
	if len(s.Messages) == 0 || len(s.Unanswered) > 0 {
		return false
	}
	role := s.Messages[len(s.Messages)-1].Role
	return role == model.Assistant || role == model.ToolRole && s.last.called
}

// Said is the agent's latest summary or message.
func (s *State) Said() string { return s.last.said }

// Finish is what the agent ended with. It is nil while the agent works, and if it has only sent a last message.
func (s *State) Finish() *result.Finish {
	if !s.Finished() || s.last.finish.Is(result.Question) && !s.last.called {
		return nil
	}
	return s.last.finish
}
