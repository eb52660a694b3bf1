package leg

import (
	"context"

	"github.com/surehand-dev/surehand/runner/internal/gate"
	"github.com/surehand-dev/surehand/runner/internal/model"
)

// playbooks returns the text to add to the request, for those that it names.
func (l *Leg) playbooks(context.Context) (string, error) { return "", nil }

// lessons returns the text to add to the planner's request, and the lessons' ids.
func (l *Leg) lessons(context.Context) (string, []string, error) { return "", nil, nil }

// offerSubagents sets the gate's Delegate, and returns the tool, if the repository has any subagent.
func (l *Leg) offerSubagents(context.Context, *gate.Gate) ([]model.Tool, error) { return nil, nil }

// subagentPrompt returns a subagent's system prompt.
func (l *Leg) subagentPrompt(context.Context, string) (string, error) { return "", nil }
