package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/local"
	"github.com/surehand-dev/surehand/runner/internal/local/costs"
	"github.com/surehand-dev/surehand/runner/text"
)

const maxDays = 3650

type costCommand struct {
	ID   string `arg:"" optional:"" help:"The start of a task's id. By default, all tasks on this machine."`
	Days int    `default:"30" help:"Count this many days back, today included."`
	JSON bool   `help:"Print the figures as JSON."`
}

func (c *costCommand) Run(stdout io.Writer) error {
	if c.Days < 1 || c.Days > maxDays {
		return fault.Usage(fmt.Errorf("--days must be from 1 to %d", maxDays))
	}
	return local.WithStore(func(s *local.Store) (err error) {
		var report costs.Report
		period := fmt.Sprintf("in the last %d days", c.Days)
		if c.ID == "" {
			report, err = s.Costs(c.Days)
		} else if found, _, err := s.Find(c.ID); err != nil {
			return err
		} else {
			report, period = costs.Of([]*journal.State{found.State}, time.Time{}), "by task "+found.ID
		}
		if !c.JSON {
			return errors.Join(err, printCosts(stdout, report, period))
		}
		data, unwritable := json.Marshal(report)
		fmt.Fprintln(stdout, text.EscapeInvisible(string(data)))
		return errors.Join(err, unwritable)
	})
}

func printCosts(stdout io.Writer, report costs.Report, period string) error {
	if len(report.ByTask) == 0 {
		_, err := fmt.Fprintf(stdout, "No model request was made %s. Tasks on GitHub give their cost in their own reports.\n", period)
		return err
	}
	fmt.Fprintf(stdout, "Cost %s: %s.\n", period, report.Total.Used.Cost())
	table := newTable(stdout)
	for i, lines := range [][]costs.Line{report.ByTask, report.ByModel, report.ByDay} {
		fmt.Fprintf(table, "\n%s\tRequests\tTokens\tCache hits\tCost\n", []string{"Task", "Model", "Day (UTC)"}[i])
		for _, line := range lines {
			fmt.Fprintf(table, "%s\t%d\t%d\t%.0f%%\t%s\n", text.OneLine(line.Name+" "+line.Text, 50), line.Used.Requests, line.Used.Tokens,
				100*line.HitRate(), line.Used.Cost())
		}
	}
	heading := "\nThe first request that broke the cached prefix:\n"
	for _, line := range report.ByTask {
		if line.Break != nil {
			fmt.Fprintf(table, "%s  %s, request %d: %s.\n", heading, line.Name, line.Break.Request, text.OneLine(line.Break.Why, 300))
			heading = ""
		}
	}
	return table.Flush()
}
