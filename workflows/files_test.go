package workflows

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/surehand-dev/surehand/runner/config"
)

// writeHuge makes a file that takes no room on disk, and would not fit in memory.
func writeHuge(t *testing.T, path string) {
	t.Helper()
	writeFile(t, path, "")
	if err := os.Truncate(path, 1<<38); err != nil {
		t.Fatal(err)
	}
}

func TestInitReadsNoHugeFileWhole(t *testing.T) {
	enterCheckout(t, nil)
	writeHuge(t, "../go.mod")
	writeHuge(t, "../"+WorkflowPath)
	contains(t, execute(t, initCommand{}), "Wrote "+config.Path, "Kept "+WorkflowPath)
	writeHuge(t, "../"+config.Path)
	refused(t, new(initCommand).Run(t.Context(), t.Output(), noKeyStep), "larger than")
}

func TestAHugeHoldIsDamaged(t *testing.T) {
	gitDir := t.TempDir()
	writeHuge(t, filepath.Join(gitDir, holdName))
	_, err := readHold(gitDir)
	refused(t, err, "is damaged")
}

func TestALaptopRefusesAHugeConfigUnread(t *testing.T) {
	enterCheckout(t, map[string]string{config.Path: strings.Repeat("#", maxFileBytes+1)})
	head, err := exec.Command("sh", "-ec", "git add -A; git -c user.name=A -c user.email=a@example.com commit -qm base; git rev-parse HEAD").Output()
	if err != nil {
		t.Fatal(err)
	}
	_, err = new(laptop).settingsAt(t.Context(), plumbing.NewHash(strings.TrimSpace(string(head))))
	refused(t, err, "under 1 MB")
}
