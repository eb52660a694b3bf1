package stage

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/verify"
	"github.com/surehand-dev/surehand/runner/internal/verify/evidence"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/runner/text"
)

const (
	maxListed     = 20
	maxListedSize = 300

	noChangeReminder = "One reminder: you have changed no file. If the task needs a change, make it. Otherwise call finish, with your whole summary, " +
		"and the status no_change if no file needs to change, or blocked if you could not do it."
	unprovenReminder = "One reminder: the check passes without your change too, so nothing shows that it works. If it changes behaviour, " +
		"add a test that fails without it. Then call finish, with your whole summary. If any of the task is left, or this should not be " +
		"merged as it is, the status must be partial: with done, or with no call, it is offered for merging."
)

// failureText has the lists last, so that it opens as the recordings of earlier releases do.
func failureText(found *evidence.Findings) string {
	tests := cmp.Or(found.Tests, &result.Tests{})
	return "The check failed on your work. Its output ends:\n" + verify.Printed(found.Check) +
		listed("These tests are newly failing", tests.Broken) + listed("These failed before your change too", tests.StillFailing) + weakenedLists(found)
}

func weakenedText(found *evidence.Findings) string {
	message := "The check passes, but it may ask less than it did before your change." + weakenedLists(found) + listed("In doubt", found.Evidence.Doubts)
	if old := found.Evidence.OldTests; old != nil && !old.Passed() {
		message += "\n\nWith the tests as they were, the check fails on your code. Its output ends:\n" + verify.Printed(old)
	}
	return message + "\n\nPut the tests back and fix the code. If the task is meant to change what they check, leave them, and say why " +
		"in your summary: a person will then confirm it. Then finish again."
}

func weakenedLists(found *evidence.Findings) string {
	return listed("The old versions of these tests fail on your code", cmp.Or(found.Evidence, &result.Evidence{}).Changed) +
		listed("These ran before, and are now gone, skipped or never reached", cmp.Or(found.Tests, &result.Tests{}).Lost)
}

func listed(title string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	var out strings.Builder
	out.WriteString("\n\n" + title + ":")
	for _, item := range items[:min(len(items), maxListed)] {
		out.WriteString("\n- " + text.OneLine(item, maxListedSize))
	}
	if more := len(items) - maxListed; more > 0 {
		fmt.Fprintf(&out, "\nand %d more", more)
	}
	return out.String()
}
