package laptop

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

const maxEventBytes = 16 << 20

// event is what a harness sends. Copilot has its own spellings, which readEvent folds into the others.
type event struct {
	Name    string          `json:"hook_event_name"`
	Session string          `json:"session_id"`
	Dir     string          `json:"cwd"`
	Prompt  string          `json:"prompt"`
	Tool    string          `json:"tool_name"`
	Input   json.RawMessage `json:"tool_input"`
	Output  json.RawMessage `json:"tool_response"`
	Error   json.RawMessage `json:"error"`
	Said    string          `json:"last_assistant_message"`

	CopilotSession string          `json:"sessionId"`
	CopilotTool    string          `json:"toolName"`
	CopilotInput   json.RawMessage `json:"toolArgs"`
	CopilotOutput  struct {
		Kind string `json:"resultType"`
		Text string `json:"textResultForLlm"`
	} `json:"toolResult"`
	// Copilot sends these two to Claude Code's hooks, and Claude Code sends neither.
	CopilotTime   json.RawMessage `json:"timestamp"`
	CopilotResult struct {
		Text string `json:"text_result_for_llm"`
	} `json:"tool_result"`
}

func readEvent(kind string, in io.Reader) (ev event, err error) {
	content, err := io.ReadAll(io.LimitReader(in, maxEventBytes+1))
	if err != nil {
		return ev, err
	}
	if len(content) > maxEventBytes {
		return ev, fmt.Errorf("the event is over %d MiB; make a smaller call", maxEventBytes>>20)
	}
	if err := json.Unmarshal(bytes.TrimPrefix(content, []byte("\ufeff")), &ev); err != nil {
		return ev, fmt.Errorf("the event on standard input is not the JSON object that a harness sends: %w", err)
	}
	ev.Session, ev.Tool = cmp.Or(ev.Session, ev.CopilotSession), cmp.Or(ev.Tool, ev.CopilotTool)
	ev.CopilotOutput.Text = cmp.Or(ev.CopilotOutput.Text, ev.CopilotResult.Text)
	if ev.Input == nil {
		ev.Input = ev.CopilotInput
	}
	if ev.Session == "" || ev.Tool == "" && (kind == beforeTool || kind == afterTool) {
		return ev, errors.New("the event names no session, or no tool; upgrade the harness and Surehand")
	}
	return ev, nil
}

// text unwraps a JSON string, and leaves any other value as it was written.
func text(value json.RawMessage) (unwrapped string) {
	if json.Unmarshal(value, &unwrapped) != nil {
		return string(value)
	}
	return unwrapped
}

// verdict is what the controls make of an event. A guard that failed, or one that failed the request, sets halt.
type verdict struct {
	block, ask, tell, halt string
	// writes means that a call was let through which may change something.
	writes bool
}

const passedOn, asked, blocked = "passed on", "asked", "blocked"

// summary is for a verdict on a call.
func (v verdict) summary() (word, why string) {
	switch {
	case v.halt+v.block != "":
		return blocked, v.halt + v.block
	case v.ask != "":
		return asked, v.ask
	}
	return passedOn, ""
}

type details struct {
	Event      string `json:"hookEventName,omitempty"`
	Permission string `json:"permissionDecision,omitempty"`
	Why        string `json:"permissionDecisionReason,omitempty"`
	Context    string `json:"additionalContext,omitempty"`
}

type reply struct {
	details
	Nested   details `json:"hookSpecificOutput,omitzero"`
	Decision string  `json:"decision,omitempty"`
	Reason   string  `json:"reason,omitempty"`
	Warning  string  `json:"systemMessage,omitempty"`
}

// answer never says "allow", which would skip the harness's own permission rules.
func (h Harness) answer(kind string, ev event, v verdict, out io.Writer) error {
	var r reply
	refusal := cmp.Or(v.halt, v.block)
	switch {
	case kind == beforeTool && refusal != "":
		r.Permission, r.Why = "deny", "Surehand did not let this call run: "+refusal
	case kind == beforeTool && v.ask != "":
		r.Permission, r.Why = "ask", "Surehand: "+v.ask
	case kind == afterTool:
		r.Context = strings.TrimSpace(v.tell + "\n" + v.halt)
	case h.flat && v.halt != "":
		return errors.New(v.halt)
	case kind == atStop && v.halt != "":
		r.Warning = "Surehand has not passed this work: " + v.halt // to send the agent back now would never end
	case refusal != "":
		r.Decision, r.Reason = "block", refusal
	default:
		r.Context = v.tell
	}
	if kind == afterTool && v.halt != "" && !h.flat {
		r.Warning = "Surehand: " + v.halt
	}
	if r.details != (details{}) && !h.flat {
		r.Event = cmp.Or(ev.Name, h.theirName(kind))
		r.Nested, r.details = r.details, details{}
	}
	if r == (reply{}) {
		return nil
	}
	return json.NewEncoder(out).Encode(r)
}

// theirName is empty if kind is no event.
func (h Harness) theirName(kind string) string {
	for _, hook := range h.hooks {
		if hook.ours == kind {
			return hook.theirs
		}
	}
	return ""
}
