//go:build ci

package runner_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/internal/programtest"
)

func TestRealClaudeCodeObeysTheHooks(t *testing.T) {
	programs, _ := filepath.Glob(filepath.Join(os.Getenv("AGENTS_PATH"), "claude"))
	if len(programs) == 0 {
		t.Fatal("Claude Code is missing: run .ci/install, and source .ci/env.sh")
	}
	w := hookedWorld(t, laptopRules+`  - {name: style, context: Use tabs.}
  - {name: lint, after_edit: "! grep TODO src/a"}
  - {name: done, require: test -e finished}
`)
	w.start("adapter", "install", "claude-code").wait(0)
	call := func(tool, key, value string) modeltest.Turn {
		return modeltest.Turn{Calls: []modeltest.Call{{Name: tool, Arguments: fmt.Sprintf(`{%q:%q}`, key, value)}}}
	}
	bash := func(command string) modeltest.Turn { return call("Bash", "command", command) }
	w.play(bash("echo b > golden/a"), call("Read", "file_path", w.repo+"/.env"), bash("echo TODO > src/a"),
		modeltest.Say("Finished."), bash("touch finished"))

	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, programs[0], "-p", task, "--allowedTools", "Bash", "Read")
	cmd.Dir, cmd.Env = w.repo, slices.Concat(w.env, []string{"PATH=" + filepath.Dir(programtest.Path(w.t)) + ":" + os.Getenv("PATH"), "TMPDIR=" + t.TempDir(),
		"ANTHROPIC_BASE_URL=" + strings.TrimSuffix(w.model.URL, "/v1"), "ANTHROPIC_API_KEY=placeholder", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"})
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("claude: %v\n%s", err, output)
	}

	equal(t, "the protected file", w.read("golden/a"), "a\n")
	equal(t, "the work after being sent back", w.exists("finished"), true)
	heard := fmt.Sprint(w.model.Requests())
	contains(t, heard, "the control protect objects", "the control secrets objects", "the control lint objects",
		"the control done objects", "Use tabs.", "Surehand's hooks apply")
	lacks(t, heard, "hidden-value")
	_, shown := w.session()
	equal(t, "calls not run", strings.Count(shown, "not run"), 2)
	equal(t, "calls passed on", strings.Count(shown, "passed on"), 2)
}
