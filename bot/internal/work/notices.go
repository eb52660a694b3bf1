package work

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/bot/internal/app"
	"github.com/surehand-dev/surehand/bot/internal/store"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows"
)

const (
	notStarted    = "**Surehand did not start.** "
	maxQuoteBytes = 1000
)

// notice tells a writer why their request starts nothing. An issue gets one for each kind and occasion.
type notice struct {
	ending
	kind, occasion, text string
}

// turnAway replies, or only reacts where the issue has had this notice.
func (t *task) turnAway(ctx context.Context, n notice) (ending, error) {
	name := strings.ToLower(fmt.Sprintf("%s#%d %s %s", t.Repository, t.Trigger.Number, n.kind, n.occasion))
	first, err := t.store.Once(ctx, name, t.ID)
	if err != nil {
		return ending{}, err
	}
	if !first {
		return n.ending, t.react(ctx, app.Confused)
	}
	if err := t.github.Reply(ctx, t.Trigger, n.kind, t.Received, n.text); err != nil {
		return ending{}, fmt.Errorf("%s, and the reply that says so failed: %w", n.detail, err)
	}
	return n.ending, nil
}

func noWorkflow() notice {
	return notice{ending{store.Refused, app.ErrNoWorkflow.Error()}, "no-workflow", "", notStarted +
		"This repository has no `" + workflows.WorkflowPath + "` on its default branch. " +
		"Run `surehand init` in a clone, follow the steps that it prints, and ask again once the workflow is on that branch."}
}

func (t *task) overCap(verdict store.Verdict) notice {
	whose, limit, variable := "this installation", t.settings.TasksPerInstallation, "SUREHAND_TASKS_PER_INSTALLATION"
	if verdict == store.OverPersonCap {
		whose, limit, variable = "one person", t.settings.TasksPerPerson, "SUREHAND_TASKS_PER_PERSON"
	}
	text := fmt.Sprintf("The cap on tasks for %s, %d in 24 hours, is reached. Ask again later, or ask whoever runs the bot to raise `%s`. "+
		"`stop` and `status` still work.", whose, limit, variable)
	return notice{ending{store.Refused, "over " + variable}, "cap", t.Actor + " " + t.Received.UTC().Format(time.DateOnly), notStarted + text}
}

func (t *task) refusedByGitHub(reason string) notice {
	return notice{ending{store.Failed, "GitHub refused the dispatch: " + reason}, "refused", t.Trigger.Key, notStarted +
		"GitHub refused to run the workflow:\n\n" + result.Quote(reason, maxQuoteBytes) + "\n\n" +
		"Check that Actions and the workflow are enabled, and that `" + workflows.WorkflowPath + "` has the `workflow_dispatch` " +
		"trigger with the input `task`, as `surehand init` writes it. Then ask again in a new comment."}
}

// unreachable does not quote the failure, which may name hosts of the operator's.
func (t *task) unreachable(failure error) notice {
	return notice{ending{store.Failed, failure.Error()}, "unreachable", t.Trigger.Key,
		"**Surehand could not start the workflow.** GitHub failed to take the request, however often it was sent. " +
			"Unless a status comment shows that it started after all, ask again in a new comment."}
}
