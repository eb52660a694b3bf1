package laptop

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/agent/toolargs"
	"github.com/surehand-dev/surehand/runner/internal/gate"
	"github.com/surehand-dev/surehand/runner/internal/gate/shell"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

// arguments are those that the controls look at, as our own tools name them.
type arguments struct {
	Command string `json:"command,omitempty"`
	Path    string `json:"path,omitempty"`
	Pattern string `json:"pattern,omitempty"`
	Content string `json:"content,omitempty"`
	Old     string `json:"old,omitempty"`
	New     string `json:"new,omitempty"`
}

// input is a tool's arguments as a harness sends them.
type input struct {
	toolargs.Given
	Paths paths
}

// paths is one path or a list, as Copilot's searches take them.
type paths []string

func (p *paths) UnmarshalJSON(value []byte) error {
	if value[0] == '"' {
		*p = paths{text(value)}
		return nil
	}
	return json.Unmarshal(value, (*[]string)(p))
}

// ourName is empty for a tool that Surehand has no counterpart of.
func ourName(tool string) string {
	switch strings.ToLower(tool) {
	case "bash":
		return "bash"
	case "read", "view", "view_image":
		return "read"
	case "write", "create":
		return "write"
	case "edit", "multiedit", "notebookedit", "str_replace_editor":
		return "edit"
	case "grep", "rg":
		return "grep"
	case "glob":
		return "glob"
	}
	return ""
}

func classOf(tool string) shell.Class {
	switch tool = strings.ToLower(tool); tool {
	case "write", "edit":
		return shell.Write
	case "read", "grep", "glob", "webfetch", "web_fetch", "websearch", "toolsearch", "todowrite", "update_plan",
		"report_intent", "askuserquestion", "ask_user", "web_search", "update_todo", "read_bash", "list_bash":
		return shell.Read
	}
	if strings.HasPrefix(tool, "mcp__") {
		return shell.Remote
	}
	return shell.Opaque
}

// callsOf puts a tool's event in Surehand's terms. A patch is one call for each file, and a search one for each path.
func callsOf(ev event, root string) ([]gate.Call, error) {
	dir, typed, name := files.Resolve(files.Within(root, ev.Dir)), text(ev.Input), ourName(ev.Tool)
	var given input
	err := json.Unmarshal([]byte(typed), &given)
	if name == "edit" && given.Command == "view" { // str_replace_editor
		name = "read"
	}
	switch {
	// To Claude Code's hooks, Copilot gives a patch as an Edit.
	case ev.Tool == "apply_patch" || name == "edit" && strings.HasPrefix(typed, "*** Begin Patch"):
		if calls := patchCalls(cmp.Or(given.Command, typed), root, dir); len(calls) > 0 {
			return calls, nil
		}
		return nil, errors.New("the patch names no file that Surehand can read, so the controls cannot judge it")
	case name == "" && given.Command != "" && !strings.HasPrefix(ev.Tool, "mcp__"): // a shell by another name
		return []gate.Call{newCall("bash", arguments{Command: given.Command}, root, dir)}, nil
	case name == "":
		call := newCall(ev.Tool, arguments{}, root, dir)
		call.Arguments = typed
		return []gate.Call{call}, nil
	case err == nil && name == "bash" && given.Command != "":
		call := newCall(name, arguments{Command: given.Command}, root, dir)
		return append([]gate.Call{call}, patchCalls(given.Command, root, dir)...), nil // Codex also takes a patch as a shell command
	case err == nil && (name == "grep" || name == "glob" || name != "bash" && len(given.Places()) > 0):
		return given.fileCalls(name, root, dir), nil
	}
	return nil, fmt.Errorf("the arguments of %s have no command or path that Surehand can read, so the controls cannot judge it", ev.Tool)
}

func (in input) fileCalls(name, root, dir string) (calls []gate.Call) {
	args := arguments{Pattern: in.Pattern, Content: in.Written()}
	args.Old, args.New = in.Edit()
	places := append(in.Paths, in.Places()...)
	if len(places) == 0 {
		places = paths{""} // a search of everything
	}
	for _, args.Path = range places {
		calls = append(calls, newCall(name, args, root, dir))
	}
	return calls
}

func patchCalls(patch, root, dir string) (calls []gate.Call) {
	if rest, moves := strings.CutPrefix(strings.TrimSpace(patch), "cd "); moves { // Codex takes `cd DIR && apply_patch`
		folder, _, _ := strings.Cut(rest, "&&")
		dir = files.Within(dir, strings.Trim(folder, ` '"`))
	}
	for line := range strings.Lines(patch) {
		header, path, _ := strings.Cut(strings.TrimSpace(line), ": ")
		switch args := (arguments{Path: strings.TrimSpace(path)}); header {
		case "*** Update File":
			calls = append(calls, newCall("edit", args, root, dir))
		case "*** Add File", "*** Delete File", "*** Move to":
			calls = append(calls, newCall("write", args, root, dir))
		}
	}
	return calls
}

func newCall(name string, args arguments, root, dir string) gate.Call {
	if args.Path != "" {
		if rest, inHome := strings.CutPrefix(args.Path, "~/"); inHome {
			args.Path = filepath.Join(os.Getenv("HOME"), rest)
		}
		args.Path = toolargs.FromRoot(root, dir, args.Path)
	}
	encoded, _ := json.Marshal(args) // it holds only text
	call := gate.Call{Root: root}
	call.Name, call.Arguments, call.Invocation.Path = name, string(encoded), args.Path
	if class := classOf(name); name != "bash" {
		call.Verdict = shell.Verdict{Class: class, Classes: []shell.Class{class}}
	} else {
		call.Verdict = shell.Classify(args.Command, shell.Place{Dir: dir, Home: os.Getenv("HOME"), Scratch: files.Resolve(os.TempDir())})
	}
	return call
}
