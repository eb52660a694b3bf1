package runner_test

import (
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/runner/result"
)

func TestARefusalWithNothingToKeepNamesNoPatch(t *testing.T) {
	w := newWorld(t, tree{"README.md": "Hello.\n"})
	w.play(bash("ln -s README.md .gitmodules"), modeltest.Say("It is needed."))
	run := w.run(1).expect(result.NotChecked, result.Clean)
	if len(run.Refused) != 1 || run.Patch != "" {
		t.Errorf("refused %v with the patch %q, want one refusal and no patch", run.Refused, run.Patch)
	}
}
