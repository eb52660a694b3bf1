package runtimes

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/agent/toolargs"
	"github.com/surehand-dev/surehand/runner/internal/agent/tools"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

// toolCommand starts a shell command that stands for one of Surehand's further tools.
const toolCommand = "surehand-tool"

// input has the further arguments under Claude Code's names and under OpenCode's.
type input struct {
	toolargs.Given
	PatchText              string
	Timeout, Offset, Limit json.Number
	All                    bool `json:"replace_all"`
	ReplaceAll             bool
}

// arguments are those of our own tools, so that the gate can carry a call on after the program has died.
type arguments struct {
	Command *string `json:"command,omitempty"`
	Timeout float64 `json:"timeout,omitempty"`
	Path    string  `json:"path,omitempty"`
	Offset  int64   `json:"offset,omitempty"`
	Limit   int64   `json:"limit,omitempty"`
	Pattern string  `json:"pattern,omitempty"`
	Content *string `json:"content,omitempty"`
	Old     *string `json:"old,omitempty"`
	New     *string `json:"new,omitempty"`
	All     bool    `json:"all,omitempty"`
}

var (
	errUnknownTool = errors.New("this tool is switched off under Surehand. Use the shell and the file tools")
	errTwoPaths    = errors.New("this call names more than one path. Give only the one that the tool takes")
)

// changesNothing reports whether a tool only keeps the program's own notes or waits, and so is no effect.
func (e event) changesNothing() bool {
	switch strings.ToLower(e.Tool) {
	case "todowrite", "update_plan", "wait", "sleep", "clock__curr_time", "invalid":
		return true
	}
	return false
}

// call puts the event in Surehand's terms. lent means that the program does the work itself, once the gate lets it.
func (e event) call(p *Program, root string) (call model.Call, lent bool, err error) {
	in, args := e.Input, arguments{}
	path, err := in.path(root)
	if err != nil {
		return call, false, err
	}
	switch call.Name = strings.ToLower(e.Tool); call.Name {
	case "bash":
		return e.shellCall(p, root)
	case "read", "view_image":
		call.Name, args.Path = "read", path
		args.Offset, _ = in.Offset.Int64()
		args.Limit, _ = in.Limit.Int64()
	case "write":
		args = arguments{Path: path, Content: new(in.Written())}
	case "edit":
		before, after := in.Edit()
		args = arguments{Path: path, Old: &before, New: &after, All: in.All || in.ReplaceAll}
	case "grep":
		args = arguments{Pattern: in.Pattern, Path: path}
	case "glob":
		args = arguments{Pattern: in.Pattern}
	case tools.Patch:
		args = arguments{Content: new(cmp.Or(in.Command, in.PatchText))}
	default:
		return call, false, errUnknownTool
	}
	call.Arguments = toJSON(args)
	return call, true, nil
}

// path is empty if the call names none.
func (in input) path(root string) (string, error) {
	switch places := in.Places(); {
	case len(places) == 0:
		return "", nil
	case len(places) > 1:
		return "", errTwoPaths
	case files.Within(root, places[0]) == root:
		return ".", nil
	default:
		return toolargs.FromRoot(root, root, places[0]), nil
	}
}

func (e event) shellCall(p *Program, root string) (_ model.Call, lent bool, _ error) {
	command := e.Input.Command
	if rest, found := strings.CutPrefix(strings.TrimSpace(command), toolCommand+" "); found {
		name, given, _ := strings.Cut(strings.TrimSpace(rest), " ")
		return model.Call{Name: name, Arguments: cmp.Or(strings.Trim(given, " \n'"), "{}")}, false, nil
	}
	if patch := patchIn(command); patch != "" && p == &codex && e.Dir == root {
		return model.Call{Name: tools.Patch, Arguments: toJSON(arguments{Content: &patch})}, true, nil
	}
	if e.Dir != "" && e.Dir != root {
		command = "cd " + quoted(e.Dir) + " || exit\n" + command
	}
	milliseconds, _ := e.Input.Timeout.Float64()
	return model.Call{Name: "bash", Arguments: toJSON(arguments{Command: &command, Timeout: cmp.Or(milliseconds/1000, p.shellSeconds)})}, false, nil
}

// patchIn finds the patch in a command that is nothing else. Codex applies those itself, with no shell.
func patchIn(command string) string {
	match := regexp.MustCompile(`(?s)^apply_patch <<'(\w+)'\n(\*\*\* Begin Patch\n.*)\n(\w+)\n*$`).FindStringSubmatch(command)
	if match == nil || match[1] != match[3] || strings.Contains(match[2]+"\n", "\n"+match[1]+"\n") {
		return ""
	}
	return match[2]
}
