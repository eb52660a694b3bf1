package runtimes

import (
	"fmt"

	"github.com/surehand-dev/surehand/runner/internal/agent/hookformat"
	"github.com/surehand-dev/surehand/runner/internal/model"
)

var claudeCode = Program{
	Name: "claude-code", Title: "Claude Code", Protocol: model.Messages,
	command: "claude", npmPackage: "@anthropic-ai/claude-code", version: "2.1.358",
	sessionFiles: "projects/*/*.jsonl",
	launch:       launchClaudeCode,
}

func launchClaudeCode(s setting) launch {
	key := "ANTHROPIC_API_KEY"
	if s.subscription {
		key = model.SubscriptionVariable // it then words its requests as a subscription's
	}
	l := launch{
		files: map[string]string{"hooks.json": hookFile(s.hook, hookformat.AtPrompt, hookformat.BeforeTool, hookformat.AfterTool, hookformat.AfterFailure), "instructions.md": s.instructions},
		env: []string{"CLAUDE_CONFIG_DIR=" + s.home, "ANTHROPIC_BASE_URL=" + s.address, key + "=" + placeholder,
			"IS_SANDBOX=1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1",
			"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", // or it would read any file that a prompt names after an @, with no hook
			"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1", "CLAUDE_CODE_MAX_RETRIES=0", fmt.Sprint("API_TIMEOUT_MS=", patienceSeconds*1000)},
		// With no setting source, nothing in the repository's .claude is read.
		args: []string{"--print", "--model", s.model, "--setting-sources", "", "--settings", s.home + "/hooks.json", "--strict-mcp-config",
			"--disable-slash-commands", "--dangerously-skip-permissions", "--tools", "Bash,Read,Edit,Write,Glob,Grep",
			"--append-system-prompt-file", s.home + "/instructions.md"},
	}
	if s.resume != "" {
		l.args = append(l.args, "--allow-account-switch", "--resume", s.resume)
	}
	return l
}
