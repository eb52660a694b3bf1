package laptop

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/agent/hookformat"
	"github.com/surehand-dev/surehand/runner/internal/agent/tools"
	"github.com/surehand-dev/surehand/runner/internal/gate"
	"github.com/surehand-dev/surehand/runner/internal/gate/shell"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

// callsOf puts a tool's event in Surehand's terms. A patch is one call for each file, and a search one for each path.
func callsOf(ev hookformat.Event, root string) ([]gate.Call, error) {
	dir, typed, name := files.Resolve(files.Within(root, ev.Dir)), hookformat.Text(ev.Input), hookformat.ToolNamed(ev.Tool).Ours
	var given hookformat.Given
	err := json.Unmarshal([]byte(typed), &given)
	if name == "edit" && given.Command == "view" { // str_replace_editor
		name = "read"
	}
	switch {
	// To Claude Code's hooks, Copilot gives a patch as an Edit.
	case ev.Tool == tools.Patch || name == "edit" && strings.HasPrefix(typed, "*** Begin Patch"):
		if calls := patchCalls(cmp.Or(given.Command, typed), root, dir); len(calls) > 0 {
			return calls, nil
		}
		return nil, errors.New("the patch names no file that Surehand can read, so the controls cannot judge it")
	case name == "" && given.Command != "" && !strings.HasPrefix(ev.Tool, "mcp__"): // a shell by another name
		return []gate.Call{newCall("bash", hookformat.Ours{Command: &given.Command}, root, dir)}, nil
	case name == "":
		call := newCall(ev.Tool, hookformat.Ours{}, root, dir)
		call.Arguments = typed
		return []gate.Call{call}, nil
	case err == nil && name == "bash" && given.Command != "":
		call := newCall(name, hookformat.Ours{Command: &given.Command}, root, dir)
		return append([]gate.Call{call}, patchCalls(given.Command, root, dir)...), nil // Codex also takes a patch as a shell command
	case err == nil && (name == "grep" || name == "glob" || name != "bash" && len(given.Places()) > 0):
		return fileCalls(given, name, root, dir), nil
	}
	return nil, fmt.Errorf("the arguments of %s have no command or path that Surehand can read, so the controls cannot judge it", ev.Tool)
}

func fileCalls(in hookformat.Given, name, root, dir string) (calls []gate.Call) {
	before, after := in.Edit()
	places := append(in.Paths, in.Places()...)
	if len(places) == 0 {
		places = []string{""} // a search of everything
	}
	for _, path := range places {
		args := hookformat.Ours{Path: path, Pattern: in.Pattern, Content: unlessEmpty(in.Written()), Old: unlessEmpty(before), New: unlessEmpty(after)}
		calls = append(calls, newCall(name, args, root, dir))
	}
	return calls
}

func patchCalls(patch, root, dir string) (calls []gate.Call) {
	if rest, moves := strings.CutPrefix(strings.TrimSpace(patch), "cd "); moves { // Codex takes `cd DIR && apply_patch`
		folder, _, _ := strings.Cut(rest, "&&")
		dir = files.Within(dir, strings.Trim(folder, ` '"`))
	}
	for tool, path := range tools.Patched(patch) {
		calls = append(calls, newCall(tool, hookformat.Ours{Path: path}, root, dir))
	}
	return calls
}

func newCall(name string, args hookformat.Ours, root, dir string) gate.Call {
	if args.Path != "" {
		if rest, inHome := strings.CutPrefix(args.Path, "~/"); inHome {
			args.Path = filepath.Join(os.Getenv("HOME"), rest)
		}
		args.Path = hookformat.FromRoot(root, dir, args.Path)
	}
	encoded, _ := json.Marshal(args) // it has only text
	call := gate.Call{Root: root}
	call.Name, call.Arguments, call.Invocation.Path = name, string(encoded), args.Path
	if name == "bash" {
		call.Verdict = shell.Classify(*args.Command, shell.Place{Dir: dir, Home: os.Getenv("HOME"), Scratch: files.Resolve(os.TempDir())})
	} else {
		call.Verdict = shell.Only(hookformat.ToolNamed(name).Class)
	}
	return call
}

func unlessEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
