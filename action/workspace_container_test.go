//go:build ci && containers

package action_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/surehand-dev/surehand/action/internal/simulation"
	"github.com/surehand-dev/surehand/runner/result"
)

func TestASandboxHasTheJobsSubmodulesAndNoLeftovers(t *testing.T) {
	image := os.Getenv("SUREHAND_TEST_IMAGE")
	if image == "" {
		t.Fatal("this test needs an engine and images of its own: run it under .ci/with-engine")
	}
	library, clone := t.TempDir(), t.TempDir()
	write := func(path, text string) {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	write(filepath.Join(library, "code.txt"), "library\n")
	runGit(t, library, "init", "-q")
	runGit(t, library, "add", "-A")
	runGit(t, library, "commit", "-qm", "one")
	p := newProject(t, nil, "image: "+image+"\nsetup: []\naccept: grep -x library new.txt lib/code.txt && ! grep -r leftover lib",
		doing("cat lib/* > new.txt; git status --short; cat new.txt"))
	runGit(t, clone, "clone", "-q", p.GitDir, ".")
	runGit(t, clone, "submodule", "add", "-q", library, "lib")
	runGit(t, clone, "commit", "-qm", "Add a submodule")
	p.git("fetch", "-q", clone, "main:main")
	p.before = func(step string, job *simulation.Job) {
		if job.Env = append(job.Env, "DOCKER_HOST="+os.Getenv("DOCKER_HOST")); step == "run" {
			runGit(t, job.Disk, "clone", "-q", "--depth=1", "--recurse-submodules", "file://"+p.GitDir, "workspace")
			write(filepath.Join(job.Disk, "workspace/lib/other.txt"), "leftover\n")
		}
	}
	if run := p.dispatch("Copy the library"); run.result.Outcome != result.Pass || len(run.result.Changed) != 1 || len(run.result.LeftOut) > 0 {
		t.Errorf("%s, changed %+v, left out %+v", run.result.Outcome, run.result.Changed, run.result.LeftOut)
	}
	wantNone(t, "what the agent saw", p.lastToolAnswer(), "leftover", " lib")
}
