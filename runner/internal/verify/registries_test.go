package verify

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
)

func TestOnlyTheBasesOwnEcosystemsAreAsked(t *testing.T) {
	for manifest, asked := range map[string]bool{
		"go.mod": true, "services/my api/go.mod": true, "testdata/go.mod": false, "a/b/c/go.mod": false, "README.md": false,
	} {
		t.Run(manifest, func(t *testing.T) {
			t.Parallel()
			var requests atomic.Int32
			mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				requests.Add(1)
				http.Error(w, "out of order", http.StatusInternalServerError)
			}))
			defer mirror.Close()
			dir, scratch := t.TempDir(), t.TempDir()
			run := func(ctx context.Context, command process.Command) (process.Result, error) {
				shell := exec.CommandContext(ctx, "bash", "-c", command.Script)
				shell.Dir = dir
				shell.Env = append(command.Env, "PATH="+os.Getenv("PATH"), "HOME="+filepath.Join(dir, ".git"), "TMPDIR="+scratch, "GOPROXY="+mirror.URL, "GOSUMDB=off")
				output, _ := shell.CombinedOutput()
				return process.Result{ExitCode: shell.ProcessState.ExitCode(), Output: string(output)}, nil
			}
			_, _ = run(t.Context(), process.Command{Script: `git init -q; mkdir -p "$(dirname "$FILE")"; touch "$FILE"; git add -A`,
				Env: []string{"FILE=" + manifest}})

			failed := probeRegistries(t.Context(), run)

			if got := requests.Load() > 0; got != asked || slices.Contains(failed, "Go") != asked {
				t.Errorf("the mirror got %d requests, and %v failed", requests.Load(), failed)
			}
			left, _ := run(t.Context(), process.Command{Script: `git ls-files --others --modified; ls -A "$TMPDIR"`})
			if strings.TrimSpace(left.Output) != "" {
				t.Errorf("it left %s", left.Output)
			}
		})
	}
}
