package runner_test

import (
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

var brokenInstall = tree{"needs.txt": "left 9\n", config.Path: `image: host
setup:
  - grep -x 'left 1' needs.txt || { echo "error" "no such version"; seq 20000; exit 3; }
  - export LATER=ran
accept: test $LATER = ran
`}

func TestAFailedSetupShowsAllItPrintedAndSpendsNothing(t *testing.T) {
	w := newWorld(t, brokenInstall)
	w.play()
	e := w.run(1).expect(result.NotChecked, result.Other)
	contains(t, e.stderr.String(), "| 1\n", "| 10000\n", "| 20000\n")
	contains(t, e.Reason, "exit code 3", "error no such version", "20000")
	equal(t, "the number of requests", len(w.model.Requests()), 0)
}

func TestTheAgentStartsIfItsTaskIsToMendTheInstall(t *testing.T) {
	w := newWorld(t, brokenInstall)
	w.play(modeltest.Bash("echo left 1 >needs.txt"))
	e := w.start("run", "The install fails since Monday.", "--json").wait(0).expect(result.Pass, result.Clean, "needs.txt")
	contains(t, strings.Join(w.heard("user"), "\n"), "error no such version", "export LATER=ran")
	contains(t, strings.Join(e.Notes, "\n"), "The agent was started anyway")
	equal(t, "the failure of the baseline's setup", e.Baseline.SetupFailed, true)
}
