package journal

import (
	"fmt"
	"testing"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/internal/model"
)

func TestACommandCannotPassForAPlan(t *testing.T) {
	for _, opening := range []string{PlanAction, "\n Follow  the\tplan:\n"} {
		command := opening + "tidy up; touch tidied"
		call := model.Call{Name: "bash", Arguments: fmt.Sprintf(`{"command": %q}`, command)}
		state := State{Effects: []Effect{{State: ledger.Waiting, Call: call}}}
		if needs := state.Needs(); len(needs) != 1 || needs[0].Action != "$ "+command || needs[0].Digest != Digest(call) {
			t.Errorf("%q: got %+v", command, needs)
		}
	}
}
