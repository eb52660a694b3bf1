package cli

import (
	"fmt"
	"io"

	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/internal/agent/library"
	"github.com/surehand-dev/surehand/runner/internal/agent/plugin"
	"github.com/surehand-dev/surehand/runner/text"
)

type pluginsCommand struct {
	Dir string `arg:"" help:"The plugin's folder."`
}

func (c *pluginsCommand) Run(stdout io.Writer) error {
	parts, err := plugin.Audit(c.Dir)
	if err != nil {
		return fault.Usage(err)
	}
	admitted := 0
	for _, part := range parts {
		verdict := "refuse"
		if part.Admitted {
			verdict, admitted = "admit", admitted+1
		}
		fmt.Fprintf(stdout, "%-6s  %s %s\n        %s\n", verdict, part.Kind, text.OneLine(part.Name, 300), text.OneLine(part.Reason, 300))
	}
	fmt.Fprintf(stdout, "\nSurehand would admit %d and refuse %d. Nothing was run or installed.\n", admitted, len(parts)-admitted)
	if admitted > 0 {
		fmt.Fprintf(stdout, "To use one, read it, and copy it to %s or %s.\n", library.SubagentsDir, library.PlaybooksDir)
	}
	return nil
}
