// Package tools describes the agent's tools, checks a call's arguments, and words the result for the model.
package tools

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/model"
)

type tool struct {
	name, description string
	readOnly          bool
	parameters        []parameter
}

type parameter struct {
	name, kind, description string
	optional                bool
}

var builtin = []tool{
	{name: "bash", description: "Run a command in a new bash at the repository's root, with no input or terminal. " +
		"Processes left running are stopped when it returns, so start a server and use it in one command. Long output is cut in the middle.",
		parameters: []parameter{{name: "command", kind: "string"},
			{name: "timeout", kind: "integer", description: "Seconds. Default 120, at most 1800.", optional: true}}},
	{name: "read", description: "Read a text file, with line numbers.", readOnly: true,
		parameters: []parameter{{name: "path", kind: "string"},
			{name: "offset", kind: "integer", description: "First line, from 1.", optional: true},
			{name: "limit", kind: "integer", description: "Number of lines.", optional: true}}},
	{name: "write", description: "Create or replace a file, and its folders.",
		parameters: []parameter{{name: "path", kind: "string"}, {name: "content", kind: "string"}}},
	{name: "edit", description: "Replace exact text in a file. It must occur once, unless all is true. Line endings are kept.",
		parameters: []parameter{{name: "path", kind: "string"}, {name: "old", kind: "string"}, {name: "new", kind: "string"},
			{name: "all", kind: "boolean", optional: true}}},
	{name: "grep", description: "Search the repository's files with a Perl regular expression.", readOnly: true,
		parameters: []parameter{{name: "pattern", kind: "string"},
			{name: "path", kind: "string", description: "A folder, or a glob such as *.go.", optional: true}}},
	{name: "glob", description: "List the repository's files that match a pattern such as src/**/*.ts.", readOnly: true,
		parameters: []parameter{{name: "pattern", kind: "string"}}},
	{name: Patch, parameters: []parameter{{name: "content", kind: "string"}}},
	{name: Baton, description: "Replace the baton: a short note from which someone could carry on without this conversation. " +
		"Plain prose, with no secrets or pasted output. Others can read it.", readOnly: true,
		parameters: []parameter{{name: "goal", kind: "string"}, {name: "done", kind: "string"}, {name: "next", kind: "string"},
			{name: "dead_ends", kind: "string", optional: true}}},
	{name: Reply, description: "Answer a review thread. It is posted when the work is published, and a later call for the same thread " +
		"replaces it. Say in a few plain sentences what you changed, or why you did not.", readOnly: true,
		parameters: []parameter{{name: "thread", kind: "string", description: "The thread's name in the request."}, {name: "text", kind: "string"}}},
	{name: Split, description: "Hand 2 to 4 independent parts of a broad question to readers who know all that you do so far, and get their answers.",
		readOnly: true, parameters: []parameter{{name: "questions", kind: "array"}}},
	{name: Subagent, description: "Give a job to a read-only subagent, who knows nothing of this conversation, and get its answer.", readOnly: true,
		parameters: []parameter{{name: "name", kind: "string"}, {name: "task", kind: "string"}}},
}

// Only a task with a record has the tool Baton, only a leg with review threads has Reply, only a question has Split,
// and only a repository with subagents has Subagent. Patch is never on offer: it stands for another runtime's tool.
const (
	Patch    = "apply_patch"
	Baton    = "baton"
	Reply    = "reply"
	Split    = "split"
	Subagent = "subagent"
)

// ReadOnly is all that a reviewer, a planner or a subagent can use. No file or setting adds to it.
var ReadOnly = []string{"read", "grep", "glob"}

// Extras says whether Baton and Reply are on offer.
type Extras struct{ Baton, Reply bool }

// Definitions describes the agent's tools to the model.
func Definitions(extras Extras) []model.Tool {
	names := append([]string{"bash", "write", "edit"}, ReadOnly...)
	if extras.Baton {
		names = append(names, Baton)
	}
	if extras.Reply {
		names = append(names, Reply)
	}
	return Named(names...)
}

// Named describes these tools.
func Named(names ...string) (definitions []model.Tool) {
	for _, tool := range builtin {
		if slices.Contains(names, tool.name) {
			definitions = append(definitions, model.Tool{Name: tool.name, Description: tool.description, Schema: tool.schema()})
		}
	}
	return definitions
}

// schema keeps the parameters in order, as models write them in the order shown.
func (t tool) schema() json.RawMessage {
	var properties, required []string
	for _, p := range t.parameters {
		description := ""
		if p.description != "" {
			description = fmt.Sprintf(`,"description":%q`, p.description)
		}
		if p.kind == "array" {
			description += `,"items":{"type":"string"}`
		}
		properties = append(properties, fmt.Sprintf(`%q:{"type":%q%s}`, p.name, p.kind, description))
		if !p.optional {
			required = append(required, fmt.Sprintf("%q", p.name))
		}
	}
	return fmt.Appendf(nil, `{"type":"object","properties":{%s},"required":[%s]}`, strings.Join(properties, ","), strings.Join(required, ","))
}
