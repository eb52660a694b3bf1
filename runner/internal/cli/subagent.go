package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/internal/agent/library"
	"github.com/surehand-dev/surehand/runner/internal/local"
)

type subagentCommand struct {
	Name string `arg:"" optional:"" help:"A subagent in .claude/agents. With none, they are listed."`
	Task string `arg:"" optional:"" help:"What it should find out."`
	legFlags
	Image string `placeholder:"IMAGE|host" help:"Work in a container of this image. The default, host, is not sandboxed."`
	workspaceFlag
}

func (c *subagentCommand) Run(ctx context.Context, stdout io.Writer) error {
	entries, unseen, err := local.WorkingMarkdown(ctx, c.Workspace, library.SubagentsDir)
	if err != nil {
		return err
	}
	all, faults := library.ReadSubagents(entries)
	faults = append(faults, unseen...)
	if c.Name == "" {
		return listSubagents(stdout, all, faults)
	}
	subagent, err := all.Find(c.Name)
	if err != nil {
		return fault.Usage(errors.New(strings.Join(append([]string{err.Error()}, faults...), "\n")))
	}
	if strings.TrimSpace(c.Task) == "" {
		return fault.Usage(fmt.Errorf(`the task is missing: give it as in surehand subagent %s "What should change?"`, subagent.Name))
	}
	run := runCommand{Task: c.Task, legFlags: c.legFlags, Image: c.Image, workspaceFlag: c.workspaceFlag}
	return run.ask(ctx, stdout, subagent.Name)
}

func listSubagents(stdout io.Writer, all library.Subagents, faults []string) error {
	if len(all) == 0 {
		fmt.Fprintf(stdout, "This checkout has no subagent. Each is a Markdown file in %s.\n", library.SubagentsDir)
	}
	table := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)
	for _, name := range all.Names() {
		fmt.Fprintf(table, "%s\t%s\n", name, all[name].Description)
	}
	printFaults(table, faults)
	return table.Flush()
}
