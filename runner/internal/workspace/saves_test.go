package workspace

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/internal/workspace/snapshot"
	"github.com/surehand-dev/surehand/runner/internal/workspace/worker"
)

func startFresh(t *testing.T) *Sandbox {
	t.Helper()
	place := snapshot.Place{Dir: t.TempDir(), Shadow: t.TempDir(), Disposable: true}
	base := exec.Command("bash", "-ec", `git init -q; echo '*.log' > .gitignore; git add -A
		GIT_AUTHOR_DATE='@1 +0000' GIT_COMMITTER_DATE='@1 +0000' git -c user.name=Test -c user.email=test@example.com commit -qm base`)
	base.Dir = place.Dir
	if err := base.Run(); err != nil {
		t.Fatal(err)
	}
	return startAt(t, place)
}

func TestSavesCarryWorkToANewWorker(t *testing.T) {
	t.Parallel()
	box, dir := startFresh(t), t.TempDir()
	var saves []string
	save := func(want bool) {
		t.Helper()
		file, err := os.CreateTemp(dir, "")
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		changed, err := box.Save(t.Context(), file)
		if info, _ := file.Stat(); err != nil || changed != want || (info.Size() > 0) != want {
			t.Fatalf("changed is %v, with %d bytes: %v", changed, info.Size(), err)
		} else if changed {
			saves = append(saves, file.Name())
		}
	}
	save(false)
	for range 3 {
		run(t, box, `head -c 600000 /dev/urandom >> data; git add -A; git commit -qm step; touch $'\377.log'`)
		closed, _ := os.Open(dir)
		if _, err := box.Save(t.Context(), closed); err == nil {
			t.Fatal("a save that was not written passed")
		}
		closed.Close()
		save(true)
		const view = `git log --format=%H; git status -s; cksum data`
		before := run(t, box, view)
		box.Close()

		box = startFresh(t)
		for want, bad := range map[string]string{"cannot be read": filepath.Join(dir, "none"), "save 1 cannot be restored": os.Args[0]} {
			if _, err := box.Restore(t.Context(), append([]string{bad}, saves...)); err == nil || errors.Is(err, worker.ErrLost) || !strings.Contains(err.Error(), want) {
				t.Fatalf("got %v, want %q", err, want)
			}
		}
		restored, err := box.Restore(t.Context(), saves)
		if err != nil || !slices.Equal(restored.Lost, []string{`\xff.log`}) {
			t.Fatalf("lost %q: %v", restored.Lost, err)
		}
		if after := run(t, box, view); after != before {
			t.Fatalf("before:\n%s\nafter:\n%s", before, after)
		}
		save(false)
	}
}
