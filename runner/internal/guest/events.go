package guest

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/files"
	"github.com/surehand-dev/surehand/runner/internal/journal"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/internal/tools"
)

// The hooks, as all three programs name them.
const (
	atPrompt     = "UserPromptSubmit"
	beforeTool   = "PreToolUse"
	afterTool    = "PostToolUse"
	afterFailure = "PostToolUseFailure"
)

const (
	// toolCommand starts a shell command that stands for one of Surehand's further tools.
	toolCommand = "surehand-tool"
	// maxHandedBytes keeps a result, in base64, within what Linux takes as one argument.
	maxHandedBytes = 64 << 10
	maxKeptBytes   = 4 << 10
)

// event is what a hook sends.
type event struct {
	Name    string          `json:"hook_event_name"`
	Session string          `json:"session_id"`
	Dir     string          `json:"cwd"`
	Tool    string          `json:"tool_name"`
	ID      string          `json:"tool_use_id"`
	Input   input           `json:"tool_input"`
	Output  json.RawMessage `json:"tool_response"`
	Error   string          `json:"error"`
	// TakesResult means that the program wants a command's result itself, and no command that prints it.
	TakesResult bool `json:"takes_result"`
}

// input has each argument under Claude Code's name and under OpenCode's.
type input struct {
	Command, Pattern, Path, Content, PatchText string
	Timeout, Offset, Limit                     json.Number

	File       string `json:"file_path"`
	Old        string `json:"old_string"`
	New        string `json:"new_string"`
	All        bool   `json:"replace_all"`
	FilePath   string
	OldString  string
	NewString  string
	ReplaceAll bool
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

var errUnknownTool = errors.New("this tool is switched off under Surehand. Use the shell and the file tools")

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
	path := cmp.Or(in.File, in.FilePath, in.Path)
	if path != "" {
		path = files.Within(root, path)
		path = cmp.Or(strings.TrimPrefix(strings.TrimPrefix(path+"/", root+"/"), "/"), "./")
		path = strings.TrimSuffix(path, "/")
	}
	switch call.Name = strings.ToLower(e.Tool); call.Name {
	case "bash":
		return e.shellCall(p, root)
	case "read", "view_image":
		call.Name, args.Path = "read", path
		args.Offset, _ = in.Offset.Int64()
		args.Limit, _ = in.Limit.Int64()
	case "write":
		args = arguments{Path: path, Content: &in.Content}
	case "edit":
		args = arguments{Path: path, Old: new(in.Old + in.OldString), New: new(in.New + in.NewString), All: in.All || in.ReplaceAll}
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

// outcome is what the ledger keeps of a tool that the program ran.
func (e event) outcome(call model.Call) journal.Answer {
	text := string(e.Output)
	switch {
	case e.Name == afterFailure:
		return journal.Answer{Text: clip(e.Error, maxKeptBytes), Failed: true}
	case json.Unmarshal(e.Output, &text) != nil && (call.Name == "write" || call.Name == "edit"):
		text = "Saved." // Claude Code repeats the whole file
	}
	return journal.Answer{Text: clip(text, maxKeptBytes)}
}

// decision is the answer to a hook.
type decision struct {
	Event      string   `json:"hookEventName"`
	Permission string   `json:"permissionDecision,omitempty"`
	Why        string   `json:"permissionDecisionReason,omitempty"`
	Rewritten  *rewrite `json:"updatedInput,omitempty"`
	Context    string   `json:"additionalContext,omitempty"`
	Result     string   `json:"result,omitempty"`
}

type rewrite struct {
	Command string `json:"command"`
}

func deny(why string) decision { return decision{Permission: "deny", Why: why} }

// handOver gives the program the result of a command that the gate has run, as a command that only prints it.
func (e event) handOver(result journal.Answer) decision {
	text, code := clip(result.Text, maxHandedBytes), 0
	if e.TakesResult {
		return decision{Result: text}
	}
	if result.Failed {
		code = tools.ExitCode(result.Text)
	}
	printer := fmt.Sprintf("printf %%s %s | base64 -d; (exit %d)", base64.StdEncoding.EncodeToString([]byte(text)), code)
	return decision{Permission: "allow", Rewritten: &rewrite{printer}}
}

func (v *visit) decide(e event, d decision) {
	reply := struct {
		Decision decision `json:"hookSpecificOutput,omitzero"`
	}{d}
	if d != (decision{}) {
		reply.Decision.Event = e.Name
	}
	v.answer <- answer{http.StatusOK, []byte(toJSON(reply))}
}

// refuse words an error so that each program's client understands it.
func (v *visit) refuse(code string, err error) {
	v.answer <- answer{http.StatusBadRequest, fmt.Appendf(nil,
		`{"type":"error","error":{"type":"invalid_request_error","code":%q,"message":%s}}`, code, toJSON(err.Error()))}
}

// clip keeps both ends.
func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most/2]+"\n[…]\n"+text[len(text)-most/2:], "")
}
