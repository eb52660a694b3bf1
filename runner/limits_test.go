//go:build linux && ci

package runner_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/internal/programtest"
)

// capped runs a script in which `huge FILE` makes a file of 4 GiB, `endless` prints one line for ever, and
// `surehand`, with all that it starts, may have 256 MiB. Reading any such input whole would crash it.
func (w *world) capped(script string) string {
	const prelude = `huge() { mkdir -p "$(dirname "$1")"; truncate -s 4G "$1"; }
endless() { tr '\0' x </dev/zero; }
surehand() (ulimit -d 262144; exec timeout 100 "$0" "$@")
`
	cmd := exec.Command("bash", "-c", prelude+script, programtest.Path(w.t))
	cmd.Dir, cmd.Env = w.repo, w.env
	output, _ := cmd.CombinedOutput() // the words tell a refusal from a crash
	lacks(w.t, string(output), "fatal error", "cannot allocate", "panic")
	return string(output)
}

func TestHugeInputsAreRefusedUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ script, want string }{
		"config":             {`huge ../c.yml; surehand run x --config ../c.yml`, "128 KiB"},
		"endless config":     {`endless | surehand run x --config /dev/stdin`, "128 KiB"},
		"stored keys":        {`huge ../.config/surehand/keys.json; surehand keys`, "256 KiB"},
		"a key":              {`endless | surehand init --key anthropic`, "4000"},
		"workflow":           {`huge .github/workflows/surehand.yml; surehand init --no-key`, "surehand.yml"},
		"manifest":           {`huge package.json; surehand init --no-key`, "Wrote"},
		"recording":          {`huge ../r.jsonl; surehand run x --replay ../r.jsonl`, "256 MiB"},
		"lessons":            {`huge .surehand/lessons.jsonl; surehand lessons add --if a --then b`, "4 MiB"},
		"a result":           {`huge ../r.json; surehand lessons vote ../r.json`, "MiB"},
		"subagent":           {`huge .claude/agents/big.md; surehand subagent big x`, "64 KiB"},
		"playbook":           {`huge .surehand/playbooks/big.md; surehand playbooks`, "64 KiB"},
		"plugin":             {`huge ../p/.claude-plugin/plugin.json; surehand plugins ../p`, "1 MiB"},
		"instances":          {`huge ../in.jsonl; surehand swebench ../in.jsonl --output ../out.jsonl`, "256 MiB"},
		"a hook's event":     {`endless | surehand hook claude-code before-tool`, "16 MiB"},
		"an agent's options": {`huge .claude/settings.json; surehand adapter install claude-code --project .`, "1 MiB"},
		"a lease":            {`huge .git/surehand-hold.json; surehand save --done x`, "surehand-hold.json"},
		"an MCP message":     {`endless | surehand mcp --root .`, "2 MiB"},
		"the action's event": {`huge ../e.json; export -f surehand; env INPUT_GITHUB-TOKEN=none GITHUB_ACTIONS=true INPUT_STEP=admit GITHUB_EVENT_NAME=issue_comment GITHUB_EVENT_PATH=../e.json \
			GITHUB_REPOSITORY=example/app GITHUB_RUN_ID=1 GITHUB_RUN_ATTEMPT=1 GITHUB_API_URL=$SUREHAND_BASE_URL GITHUB_SERVER_URL=$SUREHAND_BASE_URL \
			bash -c "surehand action" "$0"`, "MiB"},
		"the App's file": {`huge ../state/bot/app.json; surehand bot serve --listen 127.0.0.1:0`, "64 KiB"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			w.play()
			contains(t, w.capped(c.script), c.want)
		})
	}
}

func TestWhatTheAgentMakesIsBoundedUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ command, told, printed string }{
		"a flood of output": {`head -c 600M /dev/zero | tr '\0' x`, "left out", "Done."},
		"a huge file":       {`truncate -s 4G big.bin`, "100 MiB", "big.bin"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			w.play(bash(c.command))
			contains(t, w.capped(`surehand run x`), c.printed)
			contains(t, fmt.Sprint(w.heard("tool"), w.heard("user")), c.told)
		})
	}
}

func TestAnEndlessReplyIsRefusedUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ first, repeated string }{
		"one line":    {"data: ", "x"},
		"many events": {"", `data: {"choices":[{"index":0,"delta":{"content":"` + strings.Repeat("x", 1000) + `"}}]}` + "\n\n"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			provider := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
				out.Header().Set("Content-Type", "text/event-stream")
				_, err := io.WriteString(out, c.first)
				for block := strings.Repeat(c.repeated, 1000); err == nil; {
					_, err = io.WriteString(out, block)
				}
			}))
			defer provider.Close()
			contains(t, w.capped(`surehand run x --model compat/scripted --base-url `+provider.URL), "MiB")
		})
	}
}
