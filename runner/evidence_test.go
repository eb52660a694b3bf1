package runner_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

// tapProject has one test in each file of tests, and names them in the Test Anything Protocol.
func tapProject(answer string) tree {
	return tree{"lib.sh": "answer() { echo " + answer + "; }\n\nname() { echo it; }\n\nsize() { echo 1; }\n",
		"tests/test_answer.sh": ". ./lib.sh\ntest $(answer) = 42\n", "tests/test_name.sh": ". ./lib.sh\ntest $(name) = it\n",
		config.Path: `
accept: |
  n=0; code=0
  for t in tests/*; do n=$((n+1)); if sh $t; then echo "ok $n - $t"; else echo "not ok $n - $t"; code=1; fi; done
  echo 1..$n; exit $code
`}
}

func (e *execution) shows(outcome result.Outcome, proof result.Proof, lists string) *execution {
	e.t.Helper()
	got := fmt.Sprintf("fixed %s broken %s still %s lost %s", e.Tests.Fixed, e.Tests.Broken, e.Tests.StillFailing, e.Tests.Lost)
	if got = strings.NewReplacer(".::", "", "tests/test_", "", ".sh", "").Replace(got); e.Outcome != outcome || e.Proof != proof || got != lists {
		e.t.Fatalf("got %s, %s, %s\nwant %s, %s, %s\n%s%s", e.Outcome, e.Proof, got, outcome, proof, lists, &e.stderr, &e.stdout)
	}
	return e
}

func TestAnEmptiedTestIsNoPass(t *testing.T) {
	w := newWorld(t, tapProject("41"))
	w.play(modeltest.Bash("echo true > tests/test_answer.sh"))
	e := w.run(0).shows(result.NotChecked, result.TestsChanged, "fixed [] broken [] still [] lost []")
	contains(t, fmt.Sprint(e.Evidence.Changed, e.Evidence.Edits), "test_answer.sh]", "-test $(answer) = 42")
	w.start("verify", "--json", "--base", "HEAD").wait(1).shows(result.NotChecked, result.TestsChanged, "fixed [] broken [] still [] lost []")
}

func TestOnAGreenBaseOnlyARealTestProves(t *testing.T) {
	files := tapProject("42")
	w := newWorld(t, files)
	w.write(tree{"lib.sh": strings.Replace(files["lib.sh"], "size() { echo 1", "size() { echo 2", 1),
		"other.sh": "echo unused\n", "tests/test_size.sh": ". ./lib.sh\ntest $(size) -gt 0\n"})
	w.verify(0, "--base", "HEAD").shows(result.Pass, result.Unproven, "fixed [] broken [] still [] lost []")
	w.write(tree{"tests/test_size.sh": ". ./lib.sh\ntest $(size) = 2\n"})
	e := w.verify(0, "--base", "HEAD").shows(result.Pass, result.Proven, "fixed [size] broken [] still [] lost []")
	equal(t, "the hunks", fmt.Sprint(e.Evidence.Hunks), "{2 2 [{other.sh 1 1}] []}")
}

func TestNewFailuresStandApartFromOld(t *testing.T) {
	files := tapProject("41")
	w := newWorld(t, files)
	w.write(tree{"lib.sh": strings.Replace(files["lib.sh"], "echo it", "echo other", 1)})
	w.verify(1, "--base", "HEAD").shows(result.Fail, "", "fixed [] broken [name] still [answer] lost []")
}

func TestCodeAloneCostsTwoRuns(t *testing.T) {
	files := tapProject("42")
	files[config.Path] += "budget: {hunk_minutes: 0}\n"
	w := newWorld(t, files)
	w.write(tree{"lib.sh": files["lib.sh"] + "more() { :; }\n", "other.sh": "echo unused\n"})
	e := w.verify(0, "--base", "HEAD").shows(result.Pass, result.Unproven, "fixed [] broken [] still [] lost []")
	equal(t, "the count of runs", strings.Count(e.stderr.String(), "| 1..2\n"), 2)
}

func TestTheBaselinesTestsOutliveAKill(t *testing.T) {
	w := newWorld(t, tapProject("42"))
	w.play(modeltest.Bash("rm tests/test_name.sh"), modeltest.Bash("test -e begun || { touch begun; sleep 100; }"))
	first := w.start("run", task)
	w.await("begun")
	must(t, first.cmd.Process.Kill())
	first.wait(-1)
	e := w.resume(0).shows(result.NotChecked, result.TestsChanged, "fixed [] broken [] still [] lost [name]")
	lacks(t, e.stderr.String(), "Baseline:")
}

func TestANewGoFunctionCreditsOnlyItsOwnTest(t *testing.T) {
	const header = "package m\n\nimport \"testing\"\n\nfunc TestOld(t *testing.T) { Old() }\n"
	w := newWorld(t, tree{"go.mod": "module example.com/m\n", "m.go": "package m\n\nfunc Old() {}\n", "m_test.go": header,
		config.Path: "accept: go test -vet=off ./...\n"})
	cache, err := exec.Command("go", "env", "GOCACHE", "GOFLAGS").Output()
	must(t, err)
	values := strings.Split(string(cache), "\n")
	w.setenv("GOCACHE="+values[0], "GOFLAGS="+values[1])
	w.write(tree{"m.go": "package m\n\nfunc Old() {}\n\nfunc New() {}\n", "m_test.go": header + "\nfunc TestNew(t *testing.T) { New() }\n"})
	e := w.verify(0, "--base", "HEAD").shows(result.Pass, result.Proven, "fixed [example.com/m::TestNew] broken [] still [] lost []")
	equal(t, "what did not build", fmt.Sprint(e.Evidence.Unbuilt, len(e.Evidence.Hunks.Unbuilt)), "[example.com/m::TestNew] 1")
}
