package laptop

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/workflows/internal/repo"
)

func TestAHugeLeaseNoteIsDamaged(t *testing.T) {
	gitDir := t.TempDir()
	path := filepath.Join(gitDir, noteName)
	if os.WriteFile(path, nil, 0o644) != nil || os.Truncate(path, 1<<38) != nil {
		t.Fatal("cannot write", path)
	}
	if _, err := readNote(gitDir); err == nil || !strings.Contains(err.Error(), "is damaged") {
		t.Error(err)
	}
}

func TestALaptopRefusesAHugeConfigUnread(t *testing.T) {
	t.Chdir(t.TempDir())
	if os.MkdirAll(filepath.Dir(config.Path), 0o755) != nil || os.WriteFile(config.Path, []byte(strings.Repeat("#", repo.MaxFileBytes+1)), 0o644) != nil {
		t.Fatal("cannot write", config.Path)
	}
	head, err := exec.Command("sh", "-ec", "git init -q; git add -A; git -c user.name=A -c user.email=a@example.com commit -qm base; git rev-parse HEAD").Output()
	if err != nil {
		t.Fatal(err)
	}
	_, err = new(laptop).settingsAt(t.Context(), plumbing.NewHash(strings.TrimSpace(string(head))))
	if err == nil || !strings.Contains(err.Error(), "under 1 MB") {
		t.Error(err)
	}
}
