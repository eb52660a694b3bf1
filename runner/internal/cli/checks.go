package cli

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/surehand-dev/surehand/runner/result"
)

type checksCommand struct{}

func (checksCommand) Run(stdout io.Writer) error {
	table := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)
	for _, check := range result.ProseChecks() {
		fmt.Fprintf(table, "%s\t%s\n", check.Name, check.Description)
	}
	return table.Flush()
}
