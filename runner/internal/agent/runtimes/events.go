package runtimes

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/agent/tools"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/model"
)

// The hooks, as all three programs name them.
const (
	atPrompt     = "UserPromptSubmit"
	beforeTool   = "PreToolUse"
	afterTool    = "PostToolUse"
	afterFailure = "PostToolUseFailure"
)

const (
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
