package scaffold

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/text"
)

// Config returns the file for what was detected.
func Config(c config.Config) string {
	file := "# Surehand's settings. It reads them from the default branch. Try a change with `surehand verify`.\n"
	add := func(comment, keys string) {
		if keys != "" {
			file += "\n# " + comment + "\n" + keys
		}
	}
	add("The container image in which the agent works and the check runs.", scalar("", "image", c.Image))
	add("Images whose programs join those of the image.", list("", "toolchains", c.Toolchains))
	add("What the tests need of git besides the files of one commit.", scalar("", "history", c.History)+flag("submodules", c.Submodules)+flag("lfs", c.LFS))
	add("Containers that the tests reach on localhost.", services(c.Services))
	add("Variables for setup, the agent and the check. This is no place for secrets.", variables("", c.Env))
	add("Commands that install dependencies. The hosts that they use stay open to the agent.", cmp.Or(list("", "setup", c.Setup), "# setup: [\"make deps\"]\n"))
	add("The check. PASS means that it succeeded on the pull request's tree. Without one, pull requests are drafts.", accept(c.Accept))
	return file
}

// quote relies on Go's quoted strings being also YAML's. The config's parser takes U+FFFD for a sign of a wrong encoding.
func quote(value string) string {
	return strings.ReplaceAll(strconv.Quote(value), "\ufffd", `\ufffd`)
}

func scalar(indent, key, value string) string {
	if value == "" {
		return ""
	}
	return indent + key + ": " + quote(value) + "\n"
}

func flag(key string, value *bool) string {
	if value == nil {
		return ""
	}
	return fmt.Sprintf("%s: %t\n", key, *value)
}

func port(key string, number int) string {
	if number == 0 {
		return ""
	}
	return fmt.Sprintf("    %s: %d\n", key, number)
}

// block puts lines under a key, and is empty if they are.
func block(indent, key, lines string) string {
	if lines == "" {
		return ""
	}
	return indent + key + ":\n" + lines
}

func list(indent, key string, items []string) string {
	lines := ""
	for _, item := range items {
		lines += indent + "  - " + quote(item) + "\n"
	}
	return block(indent, key, lines)
}

// name quotes a key only if it must, as a service's variable may be called anything.
func name(key string) string {
	if plainKey().MatchString(key) && !strings.EqualFold(key, "null") {
		return key
	}
	return quote(key)
}

var plainKey = text.Pattern(`^[A-Za-z_][\w.-]*$`)

func variables(indent string, env map[string]string) string {
	lines := ""
	for _, key := range slices.Sorted(maps.Keys(env)) {
		lines += indent + "  " + name(key) + ": " + quote(env[key]) + "\n"
	}
	return block(indent, "env", lines)
}

func services(all map[string]config.Service) string {
	lines := ""
	for _, key := range slices.Sorted(maps.Keys(all)) {
		s := all[key]
		lines += block("  ", name(key), scalar("    ", "image", s.Image)+port("port", s.Port)+port("container_port", s.ContainerPort)+
			variables("    ", s.Env)+list("    ", "command", s.Command)+scalar("    ", "health", s.Health))
	}
	return block("", "services", lines)
}

func accept(commands config.Accept) string {
	if len(commands) == 0 {
		return "# accept: \"make test\"\n"
	} else if commands[0].Name == "" {
		return scalar("", "accept", commands[0].Run)
	}
	lines := ""
	for _, command := range commands {
		lines += scalar("  ", name(command.Name), command.Run)
	}
	return block("", "accept", lines)
}
