// Package hookformat knows what other agents send to their hooks, what they take as a reply, and what they call their tools.
package hookformat

import (
	"encoding/json"
	"fmt"
)

// The hooks, as Claude Code and Codex name them.
const (
	AtPrompt     = "UserPromptSubmit"
	BeforeTool   = "PreToolUse"
	AfterTool    = "PostToolUse"
	AfterFailure = "PostToolUseFailure"
	AtStop       = "Stop"
)

// MaxEventBytes bounds one event.
const MaxEventBytes = 16 << 20

// Event is what a hook is sent.
type Event struct {
	Name    string          `json:"hook_event_name"`
	Session string          `json:"session_id"`
	Dir     string          `json:"cwd"`
	Prompt  string          `json:"prompt"`
	Tool    string          `json:"tool_name"`
	ID      string          `json:"tool_use_id"`
	Input   json.RawMessage `json:"tool_input"`
	Output  json.RawMessage `json:"tool_response"`
	Error   json.RawMessage `json:"error"`
	Said    string          `json:"last_assistant_message"`
	// TakesResult means that the program wants a command's result itself, and no command that prints it.
	TakesResult bool `json:"takes_result"`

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

// Text unwraps a JSON string, and leaves any other value as it was written.
func Text(value json.RawMessage) (unwrapped string) {
	if json.Unmarshal(value, &unwrapped) != nil {
		return string(value)
	}
	return unwrapped
}

// Reply is the answer to a hook. Copilot takes the Decision at the top, and the others Nested.
type Reply struct {
	Decision
	Nested  Decision `json:"hookSpecificOutput,omitzero"`
	Verdict string   `json:"decision,omitempty"`
	Reason  string   `json:"reason,omitempty"`
	Warning string   `json:"systemMessage,omitempty"`
}

// Decision says what becomes of a call, and what the agent hears.
type Decision struct {
	Event      string   `json:"hookEventName,omitempty"`
	Permission string   `json:"permissionDecision,omitempty"`
	Why        string   `json:"permissionDecisionReason,omitempty"`
	Rewritten  *Rewrite `json:"updatedInput,omitempty"`
	Context    string   `json:"additionalContext,omitempty"`
	Result     string   `json:"result,omitempty"`
}

// Rewrite is a command to run in place of the agent's.
type Rewrite struct {
	Command string `json:"command"`
}

// Nest moves the decision, if there is one, under the name of its event.
func (r Reply) Nest(event string) Reply {
	if r.Decision != (Decision{}) {
		r.Event = event
		r.Nested, r.Decision = r.Decision, Decision{}
	}
	return r
}

// Entry is one hook in the settings of Claude Code or Codex.
func Entry(command string, seconds int) json.RawMessage {
	quoted, _ := json.Marshal(command) // a string always encodes
	return fmt.Appendf(nil, `{"hooks":[{"type":"command","command":%s,"timeout":%d}]}`, quoted, seconds)
}
