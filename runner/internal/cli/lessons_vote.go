package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/internal/agent/lessons"
	"github.com/surehand-dev/surehand/runner/internal/local"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/runner/text"
)

// maxResultBytes is what result.Decode takes.
const maxResultBytes = 32 << 20

type voteLessonsCommand struct {
	Results []string `arg:"" optional:"" name:"result" help:"Files of result/v1. With none, this checkout's tasks vote."`
	workspaceFlag
}

func (c *voteLessonsCommand) Run(stdout io.Writer) error {
	return c.withLessons(stdout, func(book *lessons.Book, out io.Writer) error {
		read := c.fromFiles
		if len(c.Results) == 0 {
			read = c.fromLedger
		}
		outcomes, err := read()
		closing := "No new votes."
		for _, outcome := range outcomes {
			task := text.OneLine(outcome.Task, 60)
			if ids, why := book.Vote(outcome, time.Now()); why == nil {
				verdict := map[result.Outcome]string{result.Pass: "passed, so it votes helpful", result.Fail: "failed, so it votes harmful"}[outcome.Outcome]
				fmt.Fprintf(out, "Task %s %s: %s.\n", task, verdict, strings.Join(ids, ", "))
				closing = commitLessons
			} else {
				fmt.Fprintf(out, "Task %s does not vote: %v.\n", task, why)
			}
		}
		fmt.Fprintln(out, closing)
		return err
	})
}

func (c *voteLessonsCommand) fromFiles() (outcomes []*result.Result, err error) {
	for _, name := range c.Results {
		data, whole, err := files.Head(name, maxResultBytes)
		if err != nil {
			return nil, fmt.Errorf("the result cannot be read: %w", err)
		}
		if !whole {
			return nil, fmt.Errorf("%s is over %d MiB, so it is no result", name, maxResultBytes>>20)
		}
		outcome, err := result.Decode([]byte(files.Text(data)))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes, nil
}

// fromLedger takes the tasks whose plans had lessons, oldest first. A replay shows nothing new about them.
func (c *voteLessonsCommand) fromLedger() (outcomes []*result.Result, err error) {
	err = local.WithStore(func(s *local.Store) error {
		tasks, err := s.Here(c.Workspace)
		for _, summary := range slices.Backward(tasks) {
			t, err := s.Read(summary)
			if err != nil {
				fmt.Fprintf(os.Stderr, "Task %s does not vote: %v.\n", summary.ID, err)
			} else if report := t.Report(); report.Plan != nil && len(report.Plan.Lessons) > 0 && t.Spec.Replay == "" {
				outcomes = append(outcomes, report)
			}
		}
		return err
	})
	return outcomes, err
}
