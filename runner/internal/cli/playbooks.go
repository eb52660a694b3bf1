package cli

import (
	"context"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/internal/agent/library"
	"github.com/surehand-dev/surehand/runner/internal/local"
	"github.com/surehand-dev/surehand/runner/text"
)

type playbooksCommand struct {
	Name string `arg:"" optional:"" help:"The playbook to print. With none, they are listed."`
	workspaceFlag
}

func (c *playbooksCommand) Run(ctx context.Context, stdout io.Writer) error {
	entries, faults, err := local.WorkingMarkdown(ctx, c.Workspace, library.PlaybooksDir)
	if outside := fault.Code(err) == fault.UsageCode; err != nil && (!outside || c.Workspace != ".") {
		return err // those that come with Surehand can be read anywhere
	}
	all := library.ReadPlaybooks(entries)
	if c.Name != "" {
		playbook, err := all.Find(c.Name)
		if err != nil {
			return fault.Usage(err)
		}
		for line := range strings.SplitSeq(playbook.Text, "\n") {
			fmt.Fprintln(stdout, text.EscapeInvisible(strings.ReplaceAll(line, "\t", "    ")))
		}
		return nil
	}
	table := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)
	for _, name := range all.Names() {
		switch p := all[name]; {
		case p.Fault != nil:
			faults = append(faults, library.Unused(p.Path, p.Fault))
		case p.Path == "":
			fmt.Fprintf(table, "%s\tbuilt in\t%s\n", name, p.Description)
		default:
			fmt.Fprintf(table, "%s\tyours\t%s\n", name, p.Description)
		}
	}
	printFaults(table, faults)
	fmt.Fprintln(table, "\nTo use one, write `playbook: NAME` in a task.")
	return table.Flush()
}
