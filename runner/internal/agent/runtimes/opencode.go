package runtimes

import (
	_ "embed"
	"fmt"

	"github.com/surehand-dev/surehand/runner/internal/model"
)

var openCode = Program{
	Name: "opencode", Title: "OpenCode",
	command: "opencode", npmPackage: "opencode-ai", version: "1.19.5",
	sessionFiles: "data/opencode/opencode.db{,-wal}", failsAfterOverflow: true,
	launch: launchOpenCode,
}

// openCodePlugin gives OpenCode the hooks that the others have.
//
//go:embed opencode.js
var openCodePlugin string

// By its own limits on a tool's output, OpenCode would drop the end of a command's result, which has the exit code.
const openCodeConfig = `{
"plugin": [%s], "instructions": [%s], "model": %s,
"snapshot": false, "lsp": false, "formatter": false, "share": "disabled", "autoupdate": false,
"tool_output": {"max_lines": 100000, "max_bytes": 100000},
"permission": {"*": "allow", "task": "deny", "skill": "deny", "question": "deny", "webfetch": "deny", "websearch": "deny"},
"provider": {"surehand": {"npm": %q, "options": {"baseURL": "%s/v1", "apiKey": %q, "timeout": false, "headerTimeout": false},
	"models": {%s: {"limit": {"context": %d, "output": %d}}}}}}`

func launchOpenCode(s setting) launch {
	client := map[model.Protocol]string{model.Messages: "@ai-sdk/anthropic", model.Responses: "@ai-sdk/openai", model.Chat: "@ai-sdk/openai-compatible"}
	l := launch{
		// Whatever its settings say, OpenCode runs the plugins of the folder that it starts in.
		dir: s.home + "/start",
		files: map[string]string{"hooks.js": openCodePlugin, "instructions.md": s.instructions, "start/.keep": "",
			// These keep it from trying to download a package that our plugin does not need.
			"config/opencode/node_modules/.keep": "",
			"config/opencode/package-lock.json":  `{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}`},
		env: []string{"SUREHAND_WORKSPACE=" + s.workspace, "OPENCODE_CONFIG_CONTENT=" + fmt.Sprintf(openCodeConfig, toJSON(s.home+"/hooks.js"), toJSON(s.home+"/instructions.md"),
			toJSON("surehand/"+s.model), client[s.protocol], s.address, placeholder, toJSON(s.model), s.window, min(s.window/4, 32_000))},
		args: []string{"run", "--title", "Surehand"}, // a title of its own would cost a request
	}
	for _, kind := range [][2]string{{"DATA", "data"}, {"CONFIG", "config"}, {"CACHE", "cache"}, {"STATE", "state"}} {
		l.env = append(l.env, "XDG_"+kind[0]+"_HOME="+s.home+"/"+kind[1])
	}
	for _, feature := range []string{"PROJECT_CONFIG", "DEFAULT_PLUGINS", "MODELS_FETCH", "LSP_DOWNLOAD", "CLAUDE_CODE", "EXTERNAL_SKILLS"} {
		l.env = append(l.env, "OPENCODE_DISABLE_"+feature+"=1")
	}
	if s.resume != "" {
		l.args = append(l.args, "--session", s.resume)
	}
	return l
}
