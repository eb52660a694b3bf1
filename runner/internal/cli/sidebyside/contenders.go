package main

import (
	"fmt"
	"strings"

	"github.com/surehand-dev/surehand/internal/modeltest"
)

// contender is an agent with its default tools and prompt. Only what would wait for the network or a person is off.
type contender struct {
	name string
	ours bool
	// start gives the command line and variables that point it at a model.
	start func(url string) (args, env []string)
	// shell is its shell tool, with a format for the arguments.
	shell modeltest.Call
	// home has the files that an earlier use would have left there.
	home map[string]string
}

func contenders(surehand string) []contender {
	ours := func(name string, flags ...string) contender {
		return contender{name: name, ours: true, shell: modeltest.Call{Name: "bash", Arguments: `{"command":%q}`},
			start: func(url string) (args, env []string) {
				// With no engine to be found, the default is local or it fails.
				return append([]string{surehand, "run", task, "--model", "compat/scripted", "--base-url", url}, flags...), []string{"DOCKER_HOST=unix:///dev/null"}
			}}
	}
	return []contender{
		ours("Surehand"),
		ours("Surehand on host", "--image", "host"),
		{name: "Claude Code", shell: modeltest.Call{Name: "Bash", Arguments: `{"command":%q}`},
			start: func(url string) (args, env []string) {
				return []string{"claude", "--print", task, "--dangerously-skip-permissions"}, []string{"IS_SANDBOX=1", "ANTHROPIC_API_KEY=none",
					"ANTHROPIC_BASE_URL=" + strings.TrimSuffix(url, "/v1"), "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"}
			}},
		// A login shell would add the time of this machine's profile to each step.
		{name: "Codex", shell: modeltest.Call{Name: "exec_command", Arguments: `{"cmd":%q,"login":false}`},
			start: func(url string) (args, env []string) {
				return []string{"codex", "exec", "--sandbox", "danger-full-access", "--model", "scripted", "-c", "model_provider=s",
					"-c", fmt.Sprintf(`model_providers.s={name="s",base_url=%q,wire_api="responses"}`, url), "-c", `web_search="disabled"`,
					"-c", "analytics.enabled=false", "-c", "features.plugins=false", "-c", "features.shell_snapshot=false", task}, nil
			}},
		{name: "OpenCode", shell: modeltest.Call{Name: "bash", Arguments: `{"command":%q,"description":"A step"}`},
			home: map[string]string{
				".config/opencode/node_modules/.keep": "",
				".config/opencode/package-lock.json":  `{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}`},
			start: func(url string) (args, env []string) {
				return []string{"opencode", "run", "--title", "Task", "--model", "s/scripted", task}, []string{"OPENCODE_DISABLE_MODELS_FETCH=1",
					fmt.Sprintf(`OPENCODE_CONFIG_CONTENT={"autoupdate": false, "provider": {"s": {"npm": "@ai-sdk/openai-compatible", `+
						`"options": {"baseURL": %q}, "models": {"scripted": {}}}}}`, url)}
			}},
	}
}
