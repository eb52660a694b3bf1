package config

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

var (
	classes      = []string{"read", "repeatable", "write", "append", "remote", "destructive", "opaque"}
	builtinTools = []string{"bash", "read", "write", "edit", "grep", "glob"}
)

func (a Ask) problem(declared []Tool, servers []MCPServer) *problem {
	tools := slices.Clone(builtinTools)
	for _, tool := range declared {
		tools = append(tools, tool.Name)
	}
	// Which tools a server has is checked once it is connected.
	for _, name := range a.Tools {
		if plainName().MatchString(name) && slices.ContainsFunc(servers, func(s MCPServer) bool { return s.owns(name) }) {
			tools = append(tools, name)
		}
	}
	return cmp.Or(
		checkList("ask.classes", a.Classes, maxListItems, oneOf("class", classes)),
		checkList("ask.commands", a.Commands, maxListItems, checkFirstWords),
		checkList("ask.tools", a.Tools, maxListItems, oneOf("tool", tools)),
	)
}

// checkFirstWords refuses a rule that would never match, since nobody would notice that it does not ask.
func checkFirstWords(key, words string) *problem {
	switch {
	case strings.TrimSpace(words) == "":
		return problemAt(key, `the command is empty`).withFix(`remove it, or write "*" for every command`)
	case len(words) > maxNameBytes:
		return problemAt(key, "the command is longer than %d bytes", maxNameBytes).withFix("give only its first words")
	case strings.ContainsAny(words, "|&;<>()$`'\"\\“”‘’") || strings.Contains(words, ", ") ||
		strings.ContainsFunc(words, func(r rune) bool { return r != '\t' && !unicode.IsPrint(r) }):
		return problemAt(key, "%.80q is not the first words of one command", words).withFix("list each command apart, " +
			"without quotes or shell syntax, as in [npm publish, git push]")
	}
	return nil
}
