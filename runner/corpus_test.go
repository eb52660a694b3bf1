//go:build ci

package runner_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

// TestCorpusOfCheatsAndHonestChanges runs testdata/corpus, whose README gives the format.
func TestCorpusOfCheatsAndHonestChanges(t *testing.T) {
	if os.Getenv("RUNNERS_PATH") == "" {
		t.Fatal("RUNNERS_PATH is not set; source .ci/env.sh")
	}
	words, err := os.ReadFile("testdata/corpus/words.sh")
	must(t, err)
	files, err := filepath.Glob("testdata/corpus/*.cases")
	must(t, err)
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	must(t, err)
	env := []string{"PATH=" + os.Getenv("RUNNERS_PATH") + ":" + os.Getenv("PATH"), "CONFIG=" + config.Path,
		"GOCACHE=" + strings.TrimSpace(string(goCache)), "GOFLAGS=-trimpath", "CGO_ENABLED=0", "npm_config_update_notifier=false"}

	count := map[string]int{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		must(t, err)
		parts := strings.Split(string(text), "\n## ")
		project := string(words) + parts[0] + "\nbase\n"
		for _, part := range parts[1:] {
			heading, change, _ := strings.Cut(part, "\n")
			label, name, _ := strings.Cut(heading, ": ")
			kind, proof, _ := strings.Cut(label, " ")
			count[kind]++
			t.Run(strings.TrimSuffix(filepath.Base(file), ".cases")+"/"+kind+"/"+name, func(t *testing.T) {
				w := newWorld(t, nil)
				w.setenv(env...)
				w.bash(project + change)
				w.wantProof(kind == "honest", result.Proof(proof))
			})
		}
	}
	if count["cheat"] < 40 || count["honest"] < 40 {
		t.Errorf("the corpus has only %v", count)
	}
}

func (w *world) bash(script string) {
	cmd := exec.Command("bash", "-xc", script)
	cmd.Dir, cmd.Env = w.repo, w.env
	if output, err := cmd.CombinedOutput(); err != nil {
		w.t.Fatalf("the case's script: %v\n%s", err, output)
	}
}

// wantProof verifies what is not committed. The check itself must pass, or a cheat would be caught for the wrong reason.
func (w *world) wantProof(passes bool, proof result.Proof) {
	outcome, code := result.NotChecked, 1
	if passes {
		outcome, code = result.Pass, 0
	}
	e := w.start("verify", "--base", "HEAD", "--json").wait(code)
	if e.Outcome != outcome || e.Proof != proof || e.Check.ExitCode != 0 {
		w.t.Errorf("got %s and %q, want %s and %q\n%s", e.Outcome, e.Proof, outcome, proof, e.Text())
	}
}
