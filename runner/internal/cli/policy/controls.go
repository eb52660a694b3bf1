package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/config"
)

func controls(listed []config.Control) (lines []string) {
	if len(listed) == 0 {
		return []string{"None is set."}
	}
	for _, c := range listed {
		lines = append(lines, c.Name+": "+rule(c)+condition(c.When)+"."+limit(c)+optional(" It sets the flags: ", c.Sets))
	}
	return lines
}

func rule(c config.Control) string {
	verb := "blocks "
	if c.Verdict == "ask" {
		verb = "asks you before "
	}
	switch {
	case len(c.BlockRead) > 0:
		return verb + "reading " + quoted(c.BlockRead) + " (in the shell, only where a command spells the path out)"
	case len(c.BlockWrite) > 0:
		return verb + "writing " + quoted(c.BlockWrite) + ", and undoes what the shell does there"
	case len(c.BlockCommands) > 0:
		return verb + "a command that starts with " + quoted(c.BlockCommands)
	case len(c.BlockClasses) > 0:
		return verb + "a call of the classes " + strings.Join(c.BlockClasses, ", ")
	case c.AfterEdit != "":
		return fmt.Sprintf("runs %q after each edit", c.AfterEdit)
	case c.Require != "":
		return fmt.Sprintf("sends the agent back until %q succeeds", c.Require)
	case c.Coverage.Run != "":
		return fmt.Sprintf("sends the agent back until %q prints at least %g%%", c.Coverage.Run, c.Coverage.Floor)
	case c.Context != "":
		return fmt.Sprintf("tells the agent %.200q", c.Context)
	case c.ToolCalls > 0:
		return fmt.Sprintf("allows %d tool calls", c.ToolCalls)
	case c.Go != "":
		return fmt.Sprintf("lets the Go control %q decide at %s", c.Go, strings.Join(c.Hooks, ", "))
	}
	return fmt.Sprintf("lets %q decide at %s", c.Run, strings.Join(c.Hooks, ", "))
}

func condition(w config.When) string {
	return optional(", once these flags are set: ", w.Flags) + when(len(w.Changed) > 0, ", while the change touches "+quoted(w.Changed))
}

func limit(c config.Control) string {
	exit := cmp.Or(map[string]string{"give_up": "it gives up", "ask": "you are asked"}[c.Limit.Then], "the task fails")
	objects := c.Limit.Times > 0 || c.ToolCalls > 0 || c.Require != "" || c.Coverage.Run != "" || slices.Contains(c.Hooks, "stop")
	return when(objects, fmt.Sprintf(" At objection %d, %s.", cmp.Or(c.Limit.Times, config.DefaultControlTimes), exit))
}
