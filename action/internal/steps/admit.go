package steps

import (
	"context"
	"errors"
	"fmt"
	"html"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows"
)

func (s *step) admit(ctx context.Context) error {
	inputs := config.Config{Accept: s.Input("accept"), Image: s.Input("image")}
	if name := s.Input("model"); name != "" {
		inputs.Models = []config.Model{{Model: name}}
	}
	order, err := workflows.Admit(ctx, s.run, workflows.Request{
		Task: s.Input("task"), BaseBranch: s.Input("base"), Settings: inputs.Over(config.FromEnv(s.getenv)),
	})
	if err != nil {
		return errors.Join(err, s.SetOutput("admitted", "false"),
			s.Summary("## Not started\n\n<pre>"+html.EscapeString(err.Error())+"</pre>\n"))
	}
	fmt.Fprintf(s.Log(), "Admitted task %s: %s\nIt starts from %s at %.12s.\n", order.Task, result.Headline(order.Text, 100), order.BaseBranch, order.Base)
	return s.setOutputs(output{"admitted", "true"}, output{"task-id", order.Task}, output{"base-commit", order.Base})
}
