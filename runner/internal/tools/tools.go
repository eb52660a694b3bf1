// Package tools describes the agent's tools, checks a call's arguments, and words the result for the model.
package tools

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/internal/process"
	"github.com/surehand-dev/surehand/runner/internal/worker"
	"github.com/surehand-dev/surehand/runner/result"
)

const (
	defaultTimeout = 2 * time.Minute
	maxTimeout     = 30 * time.Minute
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

// Extras says which of those are on offer.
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

// Invocation is a call whose arguments are in order.
type Invocation struct {
	worker.FileCall
	result.Baton
	result.Reply
	Command   string   `json:"command"`
	Seconds   float64  `json:"timeout"`
	Questions []string `json:"questions"`
	Name      string   `json:"name"`
	Task      string   `json:"task"`
	ReadOnly  bool     `json:"-"`
}

// Parse checks a call. Its error is for the model to read.
func Parse(call model.Call) (Invocation, error) {
	index := slices.IndexFunc(builtin, func(t tool) bool { return t.name == call.Name })
	if index < 0 {
		return Invocation{}, fmt.Errorf("there is no tool named %.60q", call.Name)
	}
	var given map[string]json.RawMessage
	if err := json.Unmarshal([]byte(call.Arguments), &given); err != nil {
		return Invocation{}, errors.New("the arguments are not a valid JSON object")
	}
	if err := builtin[index].checkNames(given); err != nil {
		return Invocation{}, err
	}
	var invocation Invocation
	if err := json.Unmarshal([]byte(call.Arguments), &invocation); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			name := wrong.Field[strings.LastIndexByte(wrong.Field, '.')+1:]
			err = fmt.Errorf("the argument %q must be of type %s", name, builtin[index].kindOf(name))
		}
		return Invocation{}, err
	}
	invocation.Tool, invocation.ReadOnly = call.Name, builtin[index].readOnly
	switch {
	case len(invocation.Command) > process.MaxCommandBytes:
		return Invocation{}, fmt.Errorf("the command is over %d bytes; use write for long content", process.MaxCommandBytes)
	case strings.ContainsRune(invocation.Command, 0):
		return Invocation{}, errors.New(`a command cannot hold a NUL byte; write it as \000 for printf`)
	case call.Name == Split && (len(invocation.Questions) < 2 || len(invocation.Questions) > 4):
		return Invocation{}, errors.New("split takes 2 to 4 questions")
	case call.Name == Reply:
		return invocation, invocation.Reply.Check()
	}
	return invocation, invocation.Baton.Check()
}

// checkNames refuses an unknown argument, since without its `workdir` or `append` a call does something else than
// was meant. Only `description`, which many models add by habit, asks for nothing.
func (t tool) checkNames(given map[string]json.RawMessage) error {
	var names []string
	for _, p := range t.parameters {
		if value := string(given[p.name]); !p.optional && (value == "" || value == "null") {
			return fmt.Errorf("%s needs the argument %q", t.name, p.name)
		}
		names = append(names, p.name)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) && name != "description" {
			return fmt.Errorf("%s has no argument %.60q, only %s", t.name, name, strings.Join(names, ", "))
		}
	}
	return nil
}

func (t tool) kindOf(name string) string {
	for _, p := range t.parameters {
		if p.name == name {
			return p.kind
		}
	}
	return ""
}

// Timeout is how long a bash call may run.
func (i Invocation) Timeout() time.Duration {
	if i.Seconds <= 0 {
		return defaultTimeout
	}
	return time.Duration(min(i.Seconds, maxTimeout.Seconds()) * float64(time.Second))
}
