package keys

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

func TestALongHookIsNotTakenForOurs(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	checkout := files.Resolve(t.TempDir())
	if output, err := exec.Command("git", "init", "-q", checkout).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	path, err := InstallHook(t.Context(), checkout)
	if err == nil {
		err = os.Truncate(path, maxHookBytes+1)
	}
	if err != nil {
		t.Fatal(err)
	}
	if _, err := InstallHook(t.Context(), checkout); err == nil || !strings.Contains(err.Error(), "left alone") {
		t.Errorf("got %v", err)
	}
}
