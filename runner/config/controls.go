package config

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Control is a rule that runs at a hook of the agent's work. Exactly one of the fields from BlockRead to Go is set.
type Control struct {
	Name string `json:"name"`

	// BlockRead and BlockWrite are patterns from the repository's root. BlockCommands are the first words of commands,
	// and BlockClasses classes of calls, such as remote.
	BlockRead     []string `json:"block_read,omitempty"`
	BlockWrite    []string `json:"block_write,omitempty"`
	BlockCommands []string `json:"block_commands,omitempty"`
	BlockClasses  []string `json:"block_classes,omitempty"`
	// AfterEdit is a command that must succeed after each call that changes a file.
	AfterEdit string `json:"after_edit,omitempty"`
	// Require is a command that must succeed before the agent may stop, or the word accept.
	Require  string   `json:"require,omitempty"`
	Coverage Coverage `json:"coverage,omitzero"`
	// Context is text for the agent.
	Context   string `json:"context,omitempty"`
	ToolCalls int    `json:"tool_calls,omitempty"`
	// Run is a command, and Go the name of a registered control. Either decides at Hooks.
	Run string `json:"run,omitempty"`
	Go  string `json:"go,omitempty"`

	// Hooks are among start, before_tool, after_tool and stop.
	Hooks []string `json:"hooks,omitempty"`
	// Verdict is block or ask, for the four that block. It is block when not set.
	Verdict string `json:"verdict,omitempty"`
	// Reason is added to what the control says when it objects.
	Reason  string  `json:"reason,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`
	When    When    `json:"when,omitzero"`
	// Sets lists the flags that are set once the control has objected, or has given its Context.
	Sets  []string     `json:"sets,omitempty"`
	Limit ControlLimit `json:"limit,omitzero"`
}

// Coverage demands that the last percentage which Run prints is at least Floor.
type Coverage struct {
	Run   string  `json:"run"`
	Floor float64 `json:"floor"`
}

// When is met if the change has a path that matches any of Changed, and all of Flags are set. An empty list sets no condition.
type When struct {
	Changed []string `json:"changed,omitempty"`
	Flags   []string `json:"flags,omitempty"`
}

// DefaultControlTimes is the limit of the controls that would otherwise keep the agent going round: those at stop, and ToolCalls.
const DefaultControlTimes = 3

// ControlLimit takes the exit Then, which is give_up, fail or ask, at a control's objection number Times.
type ControlLimit struct {
	Times int    `json:"times,omitempty"`
	Then  string `json:"then,omitempty"`
}

func (d *decoder) controls(list value) (controls []Control) {
	for _, v := range d.list(list) {
		c := d.control(v)
		if c.Name != "" && slices.ContainsFunc(controls, func(other Control) bool { return other.Name == c.Name }) {
			d.fail(v, fmt.Sprintf("another control is named %.60q", c.Name), "rename one of the two")
		}
		controls = append(controls, c)
	}
	return controls
}

func (d *decoder) control(v value) (c Control) {
	d.assign(d.mapping(v), fields{
		"name":           func(v value) { c.Name = d.lowerText(v) },
		"block_read":     func(v value) { c.BlockRead = d.texts(v) },
		"block_write":    func(v value) { c.BlockWrite = d.texts(v) },
		"block_commands": func(v value) { c.BlockCommands = d.texts(v) },
		"block_classes":  func(v value) { c.BlockClasses = d.lowerTexts(v) },
		"after_edit":     func(v value) { c.AfterEdit = d.text(v) },
		"require": func(v value) {
			c.Require = d.text(v)
			if strings.EqualFold(c.Require, "accept") {
				c.Require = "accept"
			}
		},
		"context":    func(v value) { c.Context = d.text(v) },
		"tool_calls": func(v value) { c.ToolCalls = d.whole(v) },
		"run":        func(v value) { c.Run = d.text(v) },
		"go":         func(v value) { c.Go = d.text(v) },
		"hooks":      func(v value) { c.Hooks = d.lowerTexts(v) },
		"verdict":    func(v value) { c.Verdict = d.lowerText(v) },
		"reason":     func(v value) { c.Reason = d.text(v) },
		"seconds":    func(v value) { c.Seconds = d.number(v) },
		"sets":       func(v value) { c.Sets = d.lowerTexts(v) },
		"coverage": func(v value) {
			d.assign(d.mapping(v), fields{
				"run":   func(v value) { c.Coverage.Run = d.text(v) },
				"floor": func(v value) { c.Coverage.Floor = d.number(v) },
			})
		},
		"when": func(v value) {
			d.assign(d.mapping(v), fields{
				"changed": func(v value) { c.When.Changed = d.texts(v) },
				"flags":   func(v value) { c.When.Flags = d.lowerTexts(v) },
			})
		},
		"limit": func(v value) {
			d.assign(d.mapping(v), fields{
				"times": func(v value) { c.Limit.Times = d.whole(v) },
				"then":  func(v value) { c.Limit.Then = d.lowerText(v) },
			})
		},
	})
	return c
}

// controlsOver keeps two controls that only share a name, since replacing one would lift its rule.
func controlsOver(upper, lower []Control) (all []Control) {
	var seen [][]byte
	for _, c := range slices.Concat(lower, upper) {
		stored, err := json.Marshal(c) // as stored, an empty list and none are the same
		if err != nil || !slices.ContainsFunc(seen, func(other []byte) bool { return bytes.Equal(other, stored) }) {
			all, seen = append(all, c), append(seen, stored)
		}
	}
	return all
}
