// Package laptop puts another program's agent under the config's controls, through that program's hooks.
package laptop

import (
	"bytes"
	"fmt"
	"os"
	"strings"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/agent/hookformat"
)

// The events, as `surehand hook` names them.
const (
	atPrompt   = "prompt"
	beforeTool = "before-tool"
	afterTool  = "after-tool"
	atStop     = "stop"
)

// Project is a checkout, its settings, and the folder for local state.
type Project struct {
	Root, Home string
	Config     config.Config
}

// Harness is a program that runs an agent and calls hooks.
type Harness struct {
	name, hooksFile, instructionsFile string
	hooks                             []binding
	// rootVariable names the project, where hooks start in whichever folder the agent has moved to.
	rootVariable string
	// flat marks Copilot's form of hook files and replies. It ignores the reply to a prompt.
	flat   bool
	canAsk bool
	// firstStep is what a person must do before the hooks run.
	firstStep string
}

// binding ties one of the harness's events to one of ours.
type binding struct{ theirs, ours string }

var harnesses = []Harness{{
	name: "claude-code", hooksFile: ".claude/settings.json", instructionsFile: ".claude/rules/surehand.md",
	hooks: []binding{{hookformat.AtPrompt, atPrompt}, {hookformat.BeforeTool, beforeTool}, {hookformat.AfterTool, afterTool},
		{hookformat.AfterFailure, afterTool}, {hookformat.AtStop, atStop}},
	rootVariable: "CLAUDE_PROJECT_DIR", canAsk: true,
	firstStep: "Start Claude Code in the repository's root, and trust the folder.",
}, {
	name: "codex", hooksFile: ".codex/hooks.json", instructionsFile: "AGENTS.md",
	hooks:     []binding{{hookformat.AtPrompt, atPrompt}, {hookformat.BeforeTool, beforeTool}, {hookformat.AfterTool, afterTool}, {hookformat.AtStop, atStop}},
	firstStep: "Trust the project in Codex, and then these hooks with /hooks. Until then Codex skips them.",
}, {
	name: "copilot", hooksFile: ".github/hooks/surehand.json", instructionsFile: ".github/copilot-instructions.md",
	hooks: []binding{{"userPromptSubmitted", atPrompt}, {"preToolUse", beforeTool}, {"postToolUse", afterTool}, {"agentStop", atStop}},
	flat:  true, canAsk: true,
	firstStep: "Trust the folder in Copilot CLI. Once the hooks are committed, Copilot's cloud agent needs surehand too.",
}}

// caller is the harness that sent the event: Copilot also runs the hooks in Claude Code's settings.
// twice means that its own hooks get the same event.
func (h Harness) caller(ev hookformat.Event, root string) (caller Harness, twice bool) {
	if h.name != "claude-code" || ev.CopilotTime == nil || os.Getenv("COPILOT_PROJECT_DIR") == "" {
		return h, false
	}
	copilot, _ := Named("copilot") // it is in the list
	file, err := plan(root, copilot.hooksFile, copilot.withHooks)
	return copilot, err == nil && bytes.Equal(file.before, file.after)
}

// Named finds a harness.
func Named(name string) (Harness, error) {
	for _, h := range harnesses {
		if strings.EqualFold(h.name, strings.TrimSpace(name)) {
			return h, nil
		}
	}
	return Harness{}, fmt.Errorf("there is no adapter for %.40q; use claude-code, codex or copilot", name)
}
