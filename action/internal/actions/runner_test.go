package actions

import (
	"fmt"
	"strings"
	"unicode"
)

// This file reads a step's output by the rules of actions/runner
// (ActionCommand.cs and FileCommandManager.cs). Where the runner knows only
// some command names, this takes any.

type command struct{ name, data string }

// visible drops the characters that .NET's comparisons by culture skip.
func visible(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Cf) && !unicode.IsSpace(r) {
			return -1
		}
		return r
	}, text)
}

func parseCommands(log string) []command {
	var commands []command
	for line := range strings.FieldsFuncSeq(log, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if c, ok := parseCommand(visible(line)); ok {
			commands = append(commands, c)
		}
	}
	return commands
}

func parseCommand(line string) (command, bool) {
	if rest, ok := strings.CutPrefix(strings.TrimLeftFunc(line, unicode.IsSpace), "::"); ok {
		if name, data, ok := strings.Cut(rest, "::"); ok {
			for _, escape := range [][2]string{{"%0D", "\r"}, {"%0A", "\n"}, {"%25", "%"}} {
				data = strings.ReplaceAll(data, escape[0], escape[1])
			}
			return command{name, data}, true
		}
	}
	_, rest, _ := strings.Cut(line, "##[")
	name, data, ok := strings.Cut(rest, "]")
	return command{name, data}, ok
}

func parseOutputs(file string) (map[string]string, error) {
	outputs := map[string]string{}
	lines := strings.Split(file, "\n")
	for i := 0; i < len(lines); i++ {
		equals, heredoc := strings.Index(lines[i], "="), strings.Index(lines[i], "<<")
		switch {
		case lines[i] == "":
		case equals >= 0 && (heredoc < 0 || equals < heredoc):
			outputs[lines[i][:equals]] = lines[i][equals+1:]
		case heredoc > 0:
			name, delimiter, first := lines[i][:heredoc], lines[i][heredoc+2:], i+1
			for i++; i < len(lines) && lines[i] != delimiter; {
				i++
			}
			if i == len(lines) {
				return nil, fmt.Errorf("matching delimiter not found: %q", delimiter)
			}
			outputs[name] = strings.Join(lines[first:i], "\n")
		default:
			return nil, fmt.Errorf("invalid format: %q", lines[i])
		}
	}
	return outputs, nil
}
