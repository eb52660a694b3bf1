// Package policy says in plain words what a config allows.
package policy

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/config"
)

// Schema is the config's JSON Schema.
//
//go:embed surehand.schema.json
var Schema string

// Topic is a heading and its sentences.
type Topic struct {
	Title string
	Lines []string
}

// Explain covers every setting, those left at their defaults too.
func Explain(c config.Config) []Topic {
	c = c.WithDefaults()
	return []Topic{
		{"Models", models(c.Models)},
		{"The preset " + cmp.Or(c.Preset, "default"), stages(c.Stages())},
		{"Money and time", budget(c.Caps())},
		{"Where the agent works", append(workplace(c), runtime(c.Runtime)...)},
		{"The check", []string{check(c)}},
		{"What it may not change", protected(c.Protect)},
		{"Controls", controls(c.Controls)},
		{"What it may reach", append(reach(c), servers(c.MCPServers)...)},
		{"What needs your approval", approvals(c)},
		{"On GitHub", github(c.GitHub)},
	}
}

// Summary is the part of Explain that fits on a dashboard.
func Summary(c config.Config) []string {
	c = c.WithDefaults()
	return []string{budget(c.Caps())[0], workplace(c)[0], check(c), fmt.Sprintf(
		"Protected patterns: %d. Hosts to read: %d, to act on: %d. Approval rules: %d. More in `surehand policy`.",
		len(c.Protect), len(c.Network.Read), len(c.Network.Effect), len(c.Ask.Classes)+len(c.Ask.Commands)+len(c.Ask.Tools))}
}

func models(listed []config.Model) (lines []string) {
	if len(listed) == 0 {
		return []string{"The task and your code may go to every provider whose key is set. `surehand models` lists them."}
	}
	for i, m := range listed {
		line := fmt.Sprintf("%d. %s", i+1, cmp.Or(m.Model, "The first provider with a key"))
		if address := withoutQuery(m.BaseURL); address != "" {
			line += ", whose key goes to " + address
		}
		if m.Context > 0 {
			line += fmt.Sprintf(", with a context of %d tokens", m.Context)
		}
		if p := m.Price; m.Free {
			line += ", counted as free"
		} else if p != (config.Price{}) {
			line += fmt.Sprintf(", counted at $%g in, $%g out, $%g to read and $%g to write the cache, for a million tokens",
				p.Input, p.Output, cmp.Or(p.CacheRead, p.Input), cmp.Or(p.CacheWrite, p.Input))
		}
		lines = append(lines, line+".")
	}
	return append(lines, "No other model is used.")
}

func budget(b config.Budget) []string {
	return []string{
		fmt.Sprintf("A task may spend $%g, and all tasks of a day $%g.", b.TaskUSD, b.DailyUSD),
		fmt.Sprintf("On models that are free or have no known price, a task may use %d tokens, and a day %d.", b.TaskTokens, b.DailyTokens),
		fmt.Sprintf("A leg may take %g minutes and %d steps, and a check %g minutes. One request may start %d legs in a row.", b.Minutes, b.Steps, b.CheckMinutes, b.Legs),
	}
}

func workplace(c config.Config) (lines []string) {
	switch c.Image {
	case "":
		lines = []string{"Locally it works on your machine, NOT sandboxed. On GitHub it gets a container chosen from your manifests."}
	case config.Host:
		lines = []string{"It works on the machine itself, NOT sandboxed."}
	default:
		lines = []string{"It works in a container of " + c.Image + ", with no key or token."}
	}
	switch {
	case len(c.Setup) > 0:
		lines = append(lines, "Setup runs "+quoted(c.Setup)+".")
	case c.Setup == nil && c.Image != config.Host:
		lines = append(lines, "In a container, setup is chosen from your manifests.")
	default:
		lines = append(lines, "No setup runs.")
	}
	if len(c.Env) > 0 {
		lines = append(lines, "Its commands see the variables "+strings.Join(slices.Sorted(maps.Keys(c.Env)), ", ")+".")
	}
	return lines
}

func check(c config.Config) string {
	if c.Accept == "" {
		return `There is no check, so every result is "not checked".`
	}
	return fmt.Sprintf("PASS means that %q succeeded on the result.", c.Accept)
}

func protected(patterns []string) []string {
	lines := []string{"A change to .git, .github or CODEOWNERS, or one that adds a secret, is always refused."}
	if len(patterns) > 0 {
		lines = append(lines, "So is a change to "+quoted(patterns)+". Those paths are put back after each call.")
	}
	return lines
}

func reach(c config.Config) (lines []string) {
	if c.Image == "" || c.Image == config.Host {
		lines = append(lines, "Without a sandbox, it can reach whatever the machine can.")
	}
	if c.Image != config.Host {
		lines = append(lines, "From a container, it can read from the hosts that setup used"+optional(", and from ", c.Network.Read)+".")
		if len(c.Network.Effect) > 0 {
			lines = append(lines, "It may act on "+strings.Join(c.Network.Effect, ", ")+". Each such call is stored before it goes out.")
		}
		lines = append(lines, "Every other host is refused there.")
	}
	for _, tool := range c.Tools {
		line := fmt.Sprintf("The tool %s sends %s %s", tool.Name, cmp.Or(tool.Method, "POST"), withoutQuery(tool.URL))
		if tool.Secret != "" {
			line += " with " + tool.Secret + ", which the agent never sees"
		}
		switch {
		case tool.Probe != "":
			line += ". After a crash, its probe is asked first"
		case !tool.HonoursKey:
			line += ". After a crash, you are asked"
		default:
			line += ". After a crash, it is sent again with the same key"
		}
		lines = append(lines, line+".")
	}
	return lines
}

func approvals(c config.Config) (lines []string) {
	if c.Image == "" || c.Image == config.Host {
		lines = append(lines, "Without a sandbox: a destructive command, and a write outside the repository.")
	}
	if len(c.Ask.Classes) > 0 {
		lines = append(lines, "Every call of the classes "+strings.Join(c.Ask.Classes, ", ")+".")
	}
	if len(c.Ask.Commands) > 0 {
		lines = append(lines, "A command that starts with "+quoted(c.Ask.Commands)+".")
	}
	if len(c.Ask.Tools) > 0 {
		lines = append(lines, "Every call of the tools "+strings.Join(c.Ask.Tools, ", ")+".")
	}
	return append(lines, "Repeating a call whose outcome a crash has left unknown.")
}

func github(g config.GitHub) []string {
	start := fmt.Sprintf("People with the role %s or higher start a task in the Actions tab, or with a %s comment", g.Role, g.Trigger)
	if g.Label != "" {
		start += fmt.Sprintf(", or with the label %q", g.Label)
	}
	draft := "is a draft unless the check passes"
	if g.AlwaysDraft {
		draft = "is always a draft"
	}
	lines := []string{start + ".", fmt.Sprintf("Its pull request comes from a branch that starts with %s, and %s.%s%s",
		g.BranchPrefix, draft, optional(" Labels: ", g.Labels), optional(" Reviewers: ", g.Reviewers))}
	if g.OtherApprover {
		lines = append(lines, "Whoever asked for the work cannot approve its calls.")
	}
	if g.Verified {
		lines = append(lines, "GitHub signs the commits.")
	}
	return lines
}

// withoutQuery leaves out what may hold a key.
func withoutQuery(url string) string {
	address, _, _ := strings.Cut(url, "?")
	return address
}

func optional(lead string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return lead + strings.Join(items, ", ")
}

func quoted(items []string) string {
	var all []string
	for _, item := range items {
		all = append(all, fmt.Sprintf("%q", item))
	}
	return strings.Join(all, ", ")
}

func runtime(name string) []string {
	if name == "" || name == "builtin" {
		return nil
	}
	return []string{"The agent is " + name + ". It holds no key, and its tool calls pass the same gate and controls."}
}
