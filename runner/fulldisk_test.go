package runner_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/internal/programtest"
)

// TestARefusedWriteCutsNoFileShort stands a limit on file size in for a full disk, which needs no root.
func TestARefusedWriteCutsNoFileShort(t *testing.T) {
	t.Parallel()
	for path, args := range map[string][]string{
		".github/workflows/surehand.yml": {"init", "--force", "--no-key"},
		".surehand/lessons.jsonl":        {"lessons", "add", "--if", strings.Repeat("you edit it ", 15), "--then", strings.Repeat("test it ", 20)},
	} {
		t.Run(args[0], func(t *testing.T) {
			w := newWorld(t, tree{path: strings.Repeat("\n", 1000)})
			cmd := exec.Command("bash", append([]string{"-c", `ulimit -f 1; exec "$0" "$@"`, programtest.Path(t)}, args...)...)
			cmd.Dir, cmd.Env = w.repo, w.env
			output, _ := cmd.CombinedOutput()
			contains(t, string(output), "file too large")
			equal(t, "the file's length", len(w.read(path)), 1000)
			lacks(t, w.git("status", "--porcelain", "-uall"), "surehand-tmp")
		})
	}
}
