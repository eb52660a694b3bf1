//go:build ci && containers

package runner_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
)

// testbedScript lays an image out as the harness does: a later commit in the history, a tracked file that installing
// changed, a built file that git ignores, a submodule, and an environment to activate, for which a script stands in.
const testbedScript = `set -e
export GIT_{AUTHOR,COMMITTER}_{NAME=Test,EMAIL=test@example.com,DATE='@1 +0000'}
git init -q -b main "$1"; cd "$1"
echo 41 >answer.txt; printf 'caf\351\n' >latin.txt; printf 'a\r\n' >dos.txt; echo '*.so' >.gitignore; echo loose >pins.txt
git init -q lib; (cd lib; echo submodule >lib.txt; git add -A; git commit -qm Lib)
git add -A; git commit -qm Base; git tag base
echo LATER-FIX >answer.txt; git commit -qam LATER-FIX; git tag later; git reset -q --hard base
echo pinned >pins.txt; echo compiled >built.so; chmod -R 777 .; git commit -qam SWE-bench
[[ $1 == /testbed ]] || exit 0
mkdir -p /opt/miniconda3/{bin,envs/testbed}
echo 'conda() { export CONDA_DEFAULT_ENV=$2; }' >/opt/miniconda3/bin/activate
`

type swePrediction struct {
	ID       string   `json:"instance_id"`
	Model    string   `json:"model_name_or_path"`
	Patch    string   `json:"model_patch"`
	Cost     *float64 `json:"cost_usd"`
	Task     string
	Reason   string
	Finished bool
	Requests int
}

// newSWEWorld has the image's repository in ../testbed too. line makes an instance of it.
func newSWEWorld(t *testing.T) (w *world, line func(id string) string) {
	run, err := json.Marshal([]string{"bash", "-c", testbedScript, "-", "/testbed"})
	must(t, err)
	w, image := newSandboxWorldFrom(t, os.Getenv("SUREHAND_TEST_IMAGE"), fmt.Sprintf("RUN %s\nWORKDIR /testbed", run), nil)
	local := exec.Command("bash", "-c", testbedScript, "-", w.root+"/testbed")
	local.Env = w.env
	must(t, local.Run())
	base := w.git("-C", "../testbed", "rev-parse", "base")
	return w, func(id string) string {
		return fmt.Sprintf(`{"instance_id": %q, "base_commit": %q, "image": %q, "problem_statement": "Issue %[1]s.", `+
			`"patch": "HIDDEN", "test_patch": "HIDDEN", "hints_text": "HIDDEN", "FAIL_TO_PASS": "[\"HIDDEN\"]"}`+"\r\n", id, base, image)
	}
}

func (w *world) swebench(flags ...string) *execution {
	return w.start(append([]string{"swebench", "in.jsonl", "--output", "out.jsonl"}, flags...)...)
}

func (w *world) predictions() map[string]swePrediction {
	all := map[string]swePrediction{}
	for line := range strings.Lines(w.read("out.jsonl")) {
		var p swePrediction
		must(w.t, json.Unmarshal([]byte(line), &p))
		all[p.ID] = p
	}
	return all
}

func TestSWEBenchWritesPredictionsThatApply(t *testing.T) {
	w, line := newSWEWorld(t)
	noBase := strings.Replace(line("broken"), w.git("-C", "../testbed", "rev-parse", "base"), strings.Repeat("a", 40), 1)
	w.write(tree{"in.jsonl": "\uFEFF" + noBase + "{cut off\r\n" + line("good"),
		"priced.yml": "models: [{model: compat/scripted, price: {input: 1, output: 2}}]\n"})
	w.play(modeltest.Bash(`echo "env $CONDA_DEFAULT_ENV"; cd /testbed; pwd -P; cat built.so pins.txt lib/lib.txt; git log --all --oneline | wc -l; `+
		`git cat-file --batch-all-objects --batch | tr -cd '[:print:]'`),
		modeltest.Bash(`echo 42 >/testbed/answer.txt; printf 'th\351\n' >>latin.txt; printf 'b\r\n' >>dos.txt; echo more >>pins.txt; echo new >new.txt`))

	e := w.swebench("--config", "priced.yml", "--jobs", "2").wait(1)

	contains(t, e.stdout.String(), "Skipped instance 2", "broken: not finished", "that has the commit aaaa", "good: patch", "1 of 3 finished")
	contains(t, w.heard("tool")[0], "env testbed\n/workspace\ncompiled\npinned\nsubmodule\n1\n")
	lacks(t, fmt.Sprint(w.model.Requests()), "HIDDEN", "LATER-FIX")
	good := w.predictions()["good"]
	equal(t, "the model", good.Model, "surehand/compat/scripted")
	equal(t, "a cost above zero", good.Cost != nil && *good.Cost > 0, true)
	contains(t, w.start("show", good.Task).wait(0).stdout.String(), "Resolve this issue")
	w.write(tree{"../good.patch": good.Patch})
	w.git("-C", "../testbed", "apply", "../good.patch")
	for name, want := range (tree{"answer.txt": "42\n", "latin.txt": "caf\xe9\nth\xe9\n", "dos.txt": "a\r\nb\r\n", "pins.txt": "pinned\nmore\n", "new.txt": "new\n"}) {
		equal(t, name, w.read("../testbed/"+name), want)
	}

	must(t, os.Remove(w.repo+"/out.jsonl"))
	w.swebench("--instance", "GO*").wait(0)
	equal(t, "the patch from the ledger", w.predictions()["good"].Patch, good.Patch)
	equal(t, "the requests", len(w.model.Requests()), 3)

	w.start("swebench", "in.jsonl", "--output", "in.jsonl").wait(2)
	contains(t, w.read("in.jsonl"), "{cut off")
}

func TestSWEBenchCarriesOnAfterAKillAndStopsAtALimit(t *testing.T) {
	w, line := newSWEWorld(t)
	w.write(tree{"in.jsonl": line("endless") + line("killed"), "short.yml": "budget: {steps: 3}\n"})
	var asked atomic.Bool
	release := make(chan struct{})
	defer close(release)
	steps := modeltest.Steps(modeltest.Bash("echo once >>answer.txt"), modeltest.Say("Done."))
	w.script(func(r modeltest.Request) modeltest.Turn {
		if strings.Contains(r.Messages[0].Text, "endless") {
			return modeltest.Bash(fmt.Sprintf("echo %d >>answer.txt", len(r.Messages)))
		}
		if len(r.Messages) > 1 && !asked.Swap(true) {
			<-release
		}
		return steps(r)
	})
	first := w.swebench("--config", "short.yml")
	eventually(t, "the last request", asked.Load)
	contains(t, w.swebench().wait(1).stderr.String(), "another batch")
	must(t, first.cmd.Process.Kill())
	first.wait(-1)

	w.swebench("--config", "short.yml").wait(0)

	endless, killed := w.predictions()["endless"], w.predictions()["killed"]
	contains(t, endless.Reason+endless.Patch, "budget.steps", "+5\n")
	contains(t, killed.Patch, "@@\n 41\n+once\n")
	equal(t, "the requests that were answered", endless.Requests+killed.Requests, 5)
	equal(t, "the requests, with the one that the kill cut off", len(w.model.Requests()), 6)
	equal(t, "an unknown cost", killed.Cost, nil)
}
