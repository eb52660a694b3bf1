package laptop

import (
	"slices"

	"github.com/surehand-dev/surehand/runner/config"
)

// gaps names each rule of the config that a hook cannot apply in full.
func (h Harness) gaps(settings config.Config) []string {
	const (
		noPutBack = "file tools are refused, and so are commands that plainly change the path. Other writes are not put back."
		noAsking  = "a hook of Codex cannot ask, so the call is blocked."
		noRemote  = "Copilot does not mark its MCP tools, so they are opaque, not remote."
	)
	gaps := []string{"There is no sandbox. The settings for models, runtime, budget, network, image, setup, presets, tools and MCP do not apply."}
	note := func(applies bool, subject, gap string) {
		if applies {
			gaps = append(gaps, subject+": "+gap)
		}
	}
	note(len(settings.Protect) > 0, "protect", noPutBack)
	note(!h.canAsk && len(settings.Ask.Classes)+len(settings.Ask.Commands)+len(settings.Ask.Tools) > 0, "ask", noAsking)
	note(settings.Accept != "" && !slices.ContainsFunc(settings.Controls, func(c config.Control) bool { return c.Require == "accept" }),
		"accept", "it does not run, unless a control has `require: accept`.")
	note(h.flat && slices.Contains(settings.Ask.Classes, "remote"), "ask", noRemote)
	for _, c := range settings.Controls {
		name := "control " + c.Name
		note(h.flat && slices.Contains(c.BlockClasses, "remote"), name, noRemote)
		note(len(c.BlockWrite) > 0, name, noPutBack)
		note(len(c.BlockRead) > 0, name, "a search of a folder, or a file that you attach, can still show its files.")
		note(c.Require+c.Coverage.Run != "", name, "it runs in your checkout, not on a fresh copy.")
		note(c.Context != "", name, "after compaction it is given again only with the next prompt.")
		note(c.Context != "" && h.flat, name, "it is given after the first tool call.")
		note(slices.Contains(c.Hooks, "start") && h.flat, name, "it cannot refuse a prompt, so it blocks the tool calls.")
		note(slices.Contains(c.Hooks, "stop") && h.flat, name, "it is not shown the agent's last message.")
		note((c.AfterEdit != "" || slices.Contains(c.Hooks, "after_tool")) && h.name != "claude-code", name, "it may not run after a call that failed.")
		note(!h.canAsk && (c.Verdict == "ask" || slices.Contains(c.Hooks, "before_tool")), name, noAsking)
		note(c.Limit.Then == "ask" || c.Run != "", name, "a question that is not about a tool call stops the work until your next prompt.")
	}
	return gaps
}
