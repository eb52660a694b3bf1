//go:build linux

package action_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/internal/programtest"
)

func TestChaosDuringAWriteLeavesNothingToCommit(t *testing.T) {
	t.Parallel()
	for _, next := range []string{"resume", "run Again"} {
		t.Run(next, func(t *testing.T) {
			t.Parallel()
			program := programtest.ChaosPath(t)
			write := modeltest.Turn{Calls: []modeltest.Call{{Name: "write", Arguments: `{"path": "docs/notes.txt", "content": "new"}`}}}
			model := modeltest.NewServer(modeltest.Steps(write, modeltest.Bash("git add -A"), modeltest.Say("Done.")))
			t.Cleanup(model.Close)
			dir, home := t.TempDir(), t.TempDir()
			runGit(t, dir, "init", "--quiet")
			runGit(t, dir, "commit", "--quiet", "--allow-empty", "--message", "Begin")
			if err := os.WriteFile(filepath.Join(home, "kill-at-writing-notes.txt-0"), nil, 0o600); err != nil {
				t.Fatal(err)
			}
			for _, leg := range []struct{ command, status string }{{"run Write", "?? docs/.surehand-tmp-"}, {next, "A  docs/notes.txt"}} {
				cmd := exec.CommandContext(t.Context(), program, strings.Fields(leg.command)...)
				cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "SUREHAND_IMAGE=host", "SUREHAND_MODEL=compat/scripted", "SUREHAND_BASE_URL=" + model.URL}
				output, _ := cmd.CombinedOutput() // the first leg is killed
				if status := strings.TrimSpace(runGit(t, dir, "status", "--porcelain", "-uall")); !strings.HasPrefix(status, leg.status) || strings.Contains(status, "\n") {
					t.Fatalf("after %s the status is %q\n%s", leg.command, status, output)
				}
			}
		})
	}
}
