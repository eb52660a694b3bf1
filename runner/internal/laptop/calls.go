package laptop

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/files"
	"github.com/surehand-dev/surehand/runner/internal/gate"
	"github.com/surehand-dev/surehand/runner/internal/shell"
)

// arguments are those that the controls look at, under each harness's names.
type arguments struct {
	Command  string `json:"command,omitempty"`
	Path     string `json:"path,omitempty"`
	Pattern  string `json:"pattern,omitempty"`
	Content  string `json:"content,omitempty"`
	Old      string `json:"old,omitempty"`
	New      string `json:"new,omitempty"`
	FilePath string `json:"file_path,omitempty"`
	Notebook string `json:"notebook_path,omitempty"`
	FileText string `json:"file_text,omitempty"`
	OldText  string `json:"old_string,omitempty"`
	NewText  string `json:"new_string,omitempty"`
	OldStr   string `json:"old_str,omitempty"`
	NewStr   string `json:"new_str,omitempty"`
	Paths    paths  `json:"paths,omitempty"`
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
	dir, input := files.Resolve(files.Within(root, ev.Dir)), text(ev.Input)
	name := ourName(ev.Tool)
	var given arguments
	err := json.Unmarshal([]byte(input), &given)
	if name == "edit" && given.Command == "view" { // str_replace_editor
		name = "read"
	}
	// To Claude Code's hooks, Copilot gives a patch as an Edit.
	if ev.Tool == "apply_patch" || name == "edit" && strings.HasPrefix(input, "*** Begin Patch") {
		if calls := patchCalls(cmp.Or(given.Command, input), root, dir); len(calls) > 0 {
			return calls, nil
		}
		return nil, errors.New("the patch names no file that Surehand can read, so the controls cannot judge it")
	}
	if name == "" {
		call := newCall(ev.Tool, arguments{}, root, dir)
		if call.Arguments = input; given.Command != "" && !strings.HasPrefix(ev.Tool, "mcp__") { // a shell by another name
			call = newCall("bash", arguments{Command: given.Command}, root, dir)
		}
		return []gate.Call{call}, nil
	}
	args := arguments{Path: cmp.Or(given.FilePath, given.Notebook, given.Path), Pattern: given.Pattern,
		Content: cmp.Or(given.Content, given.FileText), Old: cmp.Or(given.OldText, given.OldStr), New: cmp.Or(given.NewText, given.NewStr)}
	if name == "bash" {
		args = arguments{Command: given.Command}
	}
	if err != nil || args.Command+args.Path == "" && name != "grep" && name != "glob" {
		return nil, fmt.Errorf("the arguments of %s have no command or path that Surehand can read, so the controls cannot judge it", ev.Tool)
	}
	if args.Path != "" || len(given.Paths) == 0 {
		given.Paths = append(given.Paths, args.Path)
	}
	var calls []gate.Call
	for _, args.Path = range given.Paths {
		calls = append(calls, newCall(name, args, root, dir))
	}
	return append(calls, patchCalls(args.Command, root, dir)...), nil // Codex also takes a patch as a shell command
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
		args.Path = files.Within(dir, args.Path)
		if inside, found := strings.CutPrefix(args.Path, root+"/"); found {
			args.Path = inside
		}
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
