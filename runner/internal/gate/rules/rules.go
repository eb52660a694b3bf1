// Package rules makes one list of the config's protect, controls and ask, and says which calls a rule covers.
package rules

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/agent/tools"
	"github.com/surehand-dev/surehand/runner/internal/gate/shell"
)

// Source is the config key that a rule comes from.
type Source int

// The sources, in the order of the list.
const (
	Protect Source = iota
	Control
	Ask
)

// Rule is a control. Protect is one that blocks writes, and ask one whose verdict is to ask.
type Rule struct {
	config.Control
	From Source
	// Key names its state in the journal. A control's changes with its settings.
	Key   string
	tools []string
}

// List is all the rules of a task.
type List []Rule

// Of lists a config's rules. Ask is there even when it covers nothing.
func Of(c config.Config) (list List) {
	if len(c.Protect) > 0 {
		list = List{{From: Protect, Key: "protect", Control: config.Control{Name: "protect", BlockWrite: c.Protect}}}
	}
	for _, control := range c.Controls {
		settings, _ := json.Marshal(control) // the journal has stored them as JSON already
		list = append(list, Rule{From: Control, Key: fmt.Sprintf("%s@%.6x", control.Name, sha256.Sum256(settings)), Control: control})
	}
	return append(list, Rule{From: Ask, tools: c.Ask.Tools, Control: config.Control{Verdict: "ask", BlockClasses: c.Ask.Classes, BlockCommands: c.Ask.Commands}})
}

// Covers says why the rule covers a call, by its tool, class or command. It is empty if the rule does not.
func (r Rule) Covers(tool string, verdict shell.Verdict) string {
	byClass, byCommand := "the call is of the class %s", "the command runs %s"
	if r.From == Ask {
		byClass, byCommand = "ask.classes lists %s", "ask.commands lists %q"
	}
	first := func(wording string, listed []string, fits func(string) bool) string {
		if i := slices.IndexFunc(listed, fits); i >= 0 {
			return fmt.Sprintf(wording, listed[i])
		}
		return ""
	}
	return cmp.Or(first("ask.tools lists %s", r.tools, func(name string) bool { return Uses(tool, name) }),
		first(byClass, r.BlockClasses, func(class string) bool { return verdict.Has(shell.Class(class)) }),
		first(byCommand, r.BlockCommands, verdict.Runs))
}

// CoversConnection says why the rule covers a connection to an effect host, if it does.
func (r Rule) CoversConnection(host string) string {
	switch {
	case !slices.Contains(r.BlockClasses, string(shell.Remote)):
		return ""
	case r.From == Ask:
		return "it connects to a network.effect host, and ask.classes lists remote"
	}
	return "the call connects to " + host + ", so it is of the class remote"
}

// Asking is the rule of the config's ask. It alone needs neither state nor a workspace.
func (l List) Asking() Rule {
	if len(l) == 0 {
		return Rule{}
	}
	return l[len(l)-1]
}

// Uses reports whether a call of tool counts as one of names. Another runtime's patch is both a write and an edit.
func Uses(tool string, names ...string) bool {
	return slices.Contains(names, tool) || tool == tools.Patch && (slices.Contains(names, "write") || slices.Contains(names, "edit"))
}

// Reasons gives a person every reason to ask, of those that are not empty.
func Reasons(each ...string) string {
	return strings.Join(slices.DeleteFunc(each, func(why string) bool { return why == "" }), "; ")
}
