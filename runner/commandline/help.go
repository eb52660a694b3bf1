package commandline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// commandGroup is a heading of `surehand --help`, with its commands in order.
type commandGroup struct {
	title    string
	commands []string
}

func commandGroups() []commandGroup {
	return []commandGroup{
		{"Start here:", []string{"demo", "init", "run", "resume", "doctor"}},
		{"Ask about the code:", []string{"ask", "subagent"}},
		{"Follow and answer tasks:", []string{"status", "show", "blocked", "approve", "deny", "resolve", "prune"}},
		{"Models and money:", []string{"keys", "models", "cost", "dash", "swebench"}},
		{"Rules and recipes:", []string{"policy", "checks", "playbooks", "plugins", "lessons"}},
		{"Pass a task between laptops and the Action:", []string{"open", "continue", "save", "offer", "end", "session"}},
		{"Control another agent:", []string{"adapter", "instructions", "hook", "replay"}},
		{"For programs and shells:", []string{"serve", "mcp", "schema", "bot", "action", "completion"}},
	}
}

// helpAsFlags takes no arguments at all, `help [command]` and `version` for the flags that they mean.
func helpAsFlags(args []string) []string {
	switch {
	case len(args) == 0:
		return []string{"--help"}
	case args[0] == "help":
		return slices.Concat(args[1:], []string{"--help"})
	case slices.Equal(args, []string{"version"}):
		return []string{"--version"}
	}
	return args
}

// printHelp arranges the commands only when help is asked for, so that no other start pays for it.
func printHelp(options kong.HelpOptions, ctx *kong.Context) error {
	selected := ctx.Selected()
	if selected == nil {
		GroupCommands(ctx.Model)
	}
	for _, flag := range ctx.Model.Flags {
		if flag.Name == "version" {
			flag.Hidden = selected != nil
		}
	}
	if err := kong.DefaultHelpPrinter(options, ctx); err != nil {
		return err
	}
	lines := examplesFor(selected)
	if len(lines) == 0 {
		return nil
	}
	_, err := fmt.Fprintf(ctx.Stdout, "\nExamples:\n  %s\n", strings.Join(lines, "\n  "))
	return err
}

// GroupCommands sorts the commands too, because kong prints groups in the order in which it meets them.
func GroupCommands(app *kong.Application) {
	var order []string
	for _, group := range commandGroups() {
		order = append(order, group.commands...)
		for _, command := range app.Children {
			if slices.Contains(group.commands, command.Name) {
				command.Group = &kong.Group{Key: group.title, Title: group.title}
			}
		}
	}
	slices.SortStableFunc(app.Children, func(a, b *kong.Node) int {
		return slices.Index(order, a.Name) - slices.Index(order, b.Name)
	})
}
