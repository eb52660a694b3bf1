package tools

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
	"github.com/surehand-dev/surehand/runner/text"
)

// Spell gives a call in full, for the person who is to decide on it.
func Spell(call model.Call) string {
	if invocation, err := Parse(call); err == nil && call.Name == "bash" {
		return invocation.Command
	}
	return call.Name + " " + call.Arguments
}

// Describe names a call for people, as `$ go test` or `edit stats.go`.
func Describe(call model.Call) string {
	invocation, err := Parse(call)
	switch {
	case !slices.ContainsFunc(builtin, func(t tool) bool { return t.name == call.Name }):
		return Spell(call)
	case err != nil:
		return call.Name + " (malformed)"
	case call.Name == "bash":
		return "$ " + invocation.Command
	case call.Name == Patch:
		return "patch " + strings.Join(invocation.Targets(), " ")
	}
	return text.Squeeze(call.Name + " " + invocation.Pattern + " " + invocation.Path + " " + invocation.Name)
}

// Outcome tells the model what a command printed and how it ended.
func Outcome(ran process.Result, timeout time.Duration) string {
	lines := []string{strings.TrimRight(ran.Output, "\n")}
	if lines[0] == "" {
		lines[0] = "[no output]"
	}
	switch {
	case ran.TimedOut:
		lines = append(lines, fmt.Sprintf("[timed out after %s and was stopped; it may have done part of its work. "+
			"If it only needs longer, set timeout]", timeout.Round(time.Second)))
	case ran.ExitCode != 0:
		lines = append(lines, fmt.Sprintf("[exit code %d]", ran.ExitCode))
	}
	if ran.LeftChildren {
		lines = append(lines, "[it left background processes running, and they were stopped]")
	}
	return strings.Join(lines, "\n")
}
