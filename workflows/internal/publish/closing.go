package publish

import (
	"fmt"
	"regexp"

	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows/internal/github/description"
	"github.com/surehand-dev/surehand/workflows/internal/record"
)

// closing stands outside the report, so that a person can take it away.
func closing(issue int) string { return fmt.Sprintf("\nCloses #%d\n", issue) }

// relink takes that line away from work that the agent calls unfinished, and puts it back once a request is finished.
// It reports whether the line is then missing by Surehand's choice.
func relink(frame *description.Frame, task *record.Record, report *result.Result) (unlinked bool) {
	if task.Issue == 0 {
		return false
	}
	line := regexp.MustCompile(fmt.Sprintf(`(?m)^(?:\r?\n)?Closes #%d\r?(?:\n|\z)`, task.Issue))
	there := line.MatchString(frame.Above + "\n" + frame.Below)
	switch {
	case report.Finish.GaveUp():
		frame.Above, frame.Below = line.ReplaceAllString(frame.Above, ""), line.ReplaceAllString(frame.Below, "")
		return there || task.PullRequest.Unlinked
	case there || !task.PullRequest.Unlinked:
		return false
	case report.Ended != result.Clean || task.Legs.Request().Merge != nil:
		return true
	}
	frame.Below += closing(task.Issue)
	return false
}
