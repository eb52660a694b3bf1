package runtimes

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/agent/hookformat"
	"github.com/surehand-dev/surehand/runner/internal/agent/tools"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/text"
)

// toolCommand starts a shell command that stands for one of Surehand's further tools.
const toolCommand = "surehand-tool"

var (
	errUnknownTool = errors.New("this tool is switched off under Surehand. Use the shell and the file tools")
	errTwoPaths    = errors.New("this call names more than one path. Give only the one that the tool takes")
)

// call puts the event in Surehand's terms, so that the gate can carry it on after the program has died.
// lent means that the program does the work itself, once the gate lets it.
func (e event) call(p *Program, root string) (call model.Call, lent bool, err error) {
	in, args := e.Input, hookformat.Ours{}
	path, err := onePath(in, root)
	if err != nil {
		return call, false, err
	}
	if tool := hookformat.ToolNamed(e.Tool); tool.Exact {
		call.Name = tool.Ours
	} else if strings.EqualFold(e.Tool, tools.Patch) {
		call.Name = tools.Patch
	}
	switch call.Name {
	case "bash":
		return e.shellCall(p, root)
	case "read":
		args.Path = path
		args.Offset, _ = in.Offset.Int64()
		args.Limit, _ = in.Limit.Int64()
	case "write":
		args = hookformat.Ours{Path: path, Content: new(in.Written())}
	case "edit":
		before, after := in.Edit()
		args = hookformat.Ours{Path: path, Old: &before, New: &after, All: in.All || in.ReplaceAll}
	case "grep":
		args = hookformat.Ours{Pattern: in.Pattern, Path: path}
	case "glob":
		args = hookformat.Ours{Pattern: in.Pattern}
	case tools.Patch:
		args = hookformat.Ours{Content: new(cmp.Or(in.Command, in.PatchText))}
	default:
		return call, false, errUnknownTool
	}
	call.Arguments = tools.JSON(args)
	return call, true, nil
}

// onePath is empty if the call names none.
func onePath(in hookformat.Given, root string) (string, error) {
	switch places := in.Places(); {
	case len(places) == 0:
		return "", nil
	case len(places) > 1:
		return "", errTwoPaths
	case files.Within(root, places[0]) == root:
		return ".", nil
	default:
		return hookformat.FromRoot(root, root, places[0]), nil
	}
}

func (e event) shellCall(p *Program, root string) (_ model.Call, lent bool, _ error) {
	command := e.Input.Command
	if rest, found := strings.CutPrefix(strings.TrimSpace(command), toolCommand+" "); found {
		name, given, _ := strings.Cut(strings.TrimSpace(rest), " ")
		return model.Call{Name: name, Arguments: cmp.Or(strings.Trim(given, " \n'"), "{}")}, false, nil
	}
	if patch := patchIn(command); patch != "" && p == &codex && e.Dir == root {
		return model.Call{Name: tools.Patch, Arguments: tools.JSON(hookformat.Ours{Content: &patch})}, true, nil
	}
	if e.Dir != "" && e.Dir != root {
		command = "cd " + text.ShellWord(e.Dir) + " || exit\n" + command
	}
	milliseconds, _ := e.Input.Timeout.Float64()
	return model.Call{Name: "bash", Arguments: tools.JSON(hookformat.Ours{Command: &command, Timeout: cmp.Or(milliseconds/1000, p.shellSeconds)})}, false, nil
}

// patchIn finds the patch in a command that is nothing else. Codex applies those itself, with no shell.
func patchIn(command string) string {
	match := regexp.MustCompile(`(?s)^apply_patch <<'(\w+)'\n(\*\*\* Begin Patch\n.*)\n(\w+)\n*$`).FindStringSubmatch(command)
	if match == nil || match[1] != match[3] || strings.Contains(match[2]+"\n", "\n"+match[1]+"\n") {
		return ""
	}
	return match[2]
}
