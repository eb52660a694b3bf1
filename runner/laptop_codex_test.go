//go:build ci

package runner_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/internal/programtest"
)

func TestRealCodexObeysTheHooks(t *testing.T) {
	program := filepath.Join(os.Getenv("AGENTS_PATH"), "codex")
	if _, err := os.Stat(program); err != nil {
		t.Fatal("Codex is missing: run .ci/install, and source .ci/env.sh")
	}
	w := hookedWorld(t, laptopRules+`  - {name: style, context: Use tabs.}
  - {name: lint, after_edit: "! grep TODO src/a"}
  - {name: done, require: test -e finished}
`)
	w.start("adapter", "install", "codex").wait(0)
	shell := func(command string) modeltest.Turn {
		return modeltest.Turn{Calls: []modeltest.Call{{Name: "exec_command", Arguments: fmt.Sprintf(`{"cmd":%q,"login":false}`, command)}}}
	}
	w.play(shell("apply_patch <<'END'\n*** Begin Patch\n*** Update File: golden/a\n@@\n-a\n+b\n*** End Patch\nEND"),
		shell("cat .env"), shell("git push"), shell("echo TODO > src/a"), modeltest.Say("Finished."), shell("touch finished"))
	w.write(tree{"../.codex/config.toml": fmt.Sprintf(`model = "scripted"
model_provider = "scripted"
model_providers.scripted = {name = "scripted", base_url = %q, wire_api = "responses"}
projects.%q.trust_level = "trusted"
analytics.enabled = false
web_search = "disabled"
features = {plugins = false, shell_snapshot = false}
`, w.model.URL, w.repo)})
	elsewhere := httptest.NewServer(http.NotFoundHandler()) // as its proxy, this keeps Codex off the network
	defer elsewhere.Close()

	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	// A person would trust the hooks in /hooks, which needs a terminal.
	cmd := exec.CommandContext(ctx, program, "exec", "--sandbox", "danger-full-access", "--dangerously-bypass-hook-trust", task)
	cmd.Dir, cmd.Env = w.repo, slices.Concat(w.env, []string{"PATH=" + filepath.Dir(programtest.Path(w.t)) + ":" + os.Getenv("PATH"), "TMPDIR=" + t.TempDir(), "HTTPS_PROXY=" + elsewhere.URL})
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("codex: %v\n%s", err, output)
	}

	equal(t, "the protected file", w.read("golden/a"), "a\n")
	equal(t, "the work after being sent back", w.exists("finished"), true)
	heard := fmt.Sprint(w.model.Requests())
	contains(t, heard, "the control protect objects", "the control secrets objects", "cannot ask", "the control lint objects",
		"the control done objects", "Use tabs.", "Surehand's hooks apply")
	lacks(t, heard, "hidden-value")
	id, shown := w.session()
	equal(t, "calls not run", strings.Count(shown, "not run"), 3)
	contains(t, w.start("replay", id).wait(0).stdout.String(), "Calls: 5. With another verdict now: 0.")
}
