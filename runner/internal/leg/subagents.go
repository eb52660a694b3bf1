package leg

import (
	"context"
	"fmt"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/agent"
	"github.com/surehand-dev/surehand/runner/internal/agent/library"
	"github.com/surehand-dev/surehand/runner/internal/agent/tools"
	"github.com/surehand-dev/surehand/runner/internal/gate"
	"github.com/surehand-dev/surehand/runner/internal/model"
)

// offerSubagents returns the tool and what answers it, if the repository has any subagent.
func (l *Leg) offerSubagents(ctx context.Context) ([]model.Tool, gate.Delegate, error) {
	all := l.subagents(ctx)
	if len(all) == 0 || l.Pool.Subscribed() {
		return nil, nil, ctx.Err()
	}
	if l.HTTP.Has(tools.Subagent) {
		l.note("The subagents are not used, because the config declares a tool named %s. Rename that tool.", tools.Subagent)
		return nil, nil, nil
	}
	delegate := func(ctx context.Context, call tools.Invocation) (string, error) {
		subagent, err := all.Find(call.Name)
		if err != nil {
			return "Error: " + err.Error() + ".", nil
		}
		if strings.TrimSpace(call.Task) == "" {
			return "Error: the task is empty.", nil
		}
		return sideAnswer(l.consult(ctx, "subagent "+subagent.Name, "", promptOf(subagent), call.Task, nil))
	}
	offer := tools.Named(tools.Subagent)
	offer[0].Description += " The subagents are:"
	for _, name := range all.Names() {
		offer[0].Description += fmt.Sprintf("\n- %s: %s", name, all[name].Description)
	}
	return offer, delegate, nil
}

// subagentPrompt returns a subagent's system prompt.
func (l *Leg) subagentPrompt(ctx context.Context, name string) (string, error) {
	subagent, err := l.subagents(ctx).Find(name)
	if err != nil {
		return "", cannot("Nothing was asked, because %v. See `surehand subagent`.", err)
	}
	return promptOf(subagent), nil
}

func promptOf(subagent library.Subagent) string { return subagent.Prompt + "\n\n" + agent.HowToCite }

// subagents notes what is wrong with them, since a task can do without.
func (l *Leg) subagents(ctx context.Context) library.Subagents {
	entries, err := l.atStart(ctx, library.SubagentsDir)
	if err != nil && ctx.Err() == nil {
		l.note("The subagents are not used: %v.", err)
	}
	all, faults := library.ReadSubagents(entries)
	l.noteFaults(faults)
	return all
}
