package runtimes

import (
	"fmt"

	"github.com/surehand-dev/surehand/runner/internal/agent/hookformat"
	"github.com/surehand-dev/surehand/runner/internal/model"
)

var codex = Program{
	Name: "codex", Title: "Codex", Protocol: model.Responses,
	command: "codex", npmPackage: "@openai/codex", version: "0.177.3",
	sessionFiles: "sessions/**/*.jsonl", hidesFailures: true, shellSeconds: 600,
	launch: launchCodex,
}

// Codex reads nothing in the .codex of an untrusted project. A JSON string is a TOML string too.
const codexConfig = `model = %s
model_provider = "surehand"
model_context_window = %d
developer_instructions = %s
project_doc_max_bytes = 0
web_search = "disabled"
allow_login_shell = false
check_for_update_on_startup = false
analytics = {enabled = false}
agents = {enabled = false}
skills = {bundled = {enabled = false}}
projects = {%s = {trust_level = "untrusted"}}

[features]
hooks = true
apps = false
enable_request_compression = false
goals = false
image_generation = false
plugins = false
shell_snapshot = false
unbounded_connection_retries = false

[model_providers.surehand]
name = "Surehand"
base_url = "%s/v1"
wire_api = "responses"
env_key = "SUREHAND_PLACEHOLDER"
request_max_retries = 0
stream_idle_timeout_ms = %d
`

func launchCodex(s setting) launch {
	l := launch{
		files: map[string]string{
			"hooks.json":  hookFile(s.hook, hookformat.AtPrompt, hookformat.BeforeTool, hookformat.AfterTool),
			"config.toml": fmt.Sprintf(codexConfig, toJSON(s.model), s.window, toJSON(s.instructions), toJSON(s.workspace), s.address, patienceSeconds*1000),
		},
		env:  []string{"CODEX_HOME=" + s.home, "SUREHAND_PLACEHOLDER=" + placeholder},
		args: []string{"exec", "--cd", s.workspace}, // or it would resume in an earlier runner's folder, where no hook can start
	}
	if s.resume != "" {
		l.args = append(l.args, "resume", s.resume)
	}
	l.args = append(l.args, "--dangerously-bypass-approvals-and-sandbox", "--dangerously-bypass-hook-trust", "--skip-git-repo-check", "-")
	return l
}
