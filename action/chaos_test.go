//go:build linux

// The chaos suite kills real processes with SIGKILL, resumes their task, and counts each effect where it lands.
// This file has the quick cases. The tags ci and containers add the whole matrix, and kills at random.

package action_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/surehand-dev/surehand/internal/programtest"
)

// fewKinds is a short task, for kills that have little to do with any one effect.
var fewKinds = []effect{anAppend, plainCurl, aCommit}

// during lists, for each effect in turn, the strikes that it gets. Each leg thus dies a little further on.
func during(effects []effect, strikes func(e effect, number int) []strike) (all []strike) {
	for i, e := range effects {
		all = append(all, strikes(e, i+1)...)
	}
	return all
}

func atPoints(number int, points ...string) (strikes []strike) {
	for _, point := range points {
		strikes = append(strikes, strike{point: fmt.Sprint(point, ":", number)})
	}
	return strikes
}

// atEach strikes at a point of each effect that passes it.
func atEach(effects []effect, point string) []strike {
	return during(effects, func(e effect, number int) []strike {
		if point == "stored" && !e.remote() || point == "saved" && e.declared() || point == "held" && (!e.remote() || e.declared()) {
			return nil
		}
		return atPoints(number, point)
	})
}

// halfway strikes inside each request and commit, before or after it takes effect. An append has no inside.
func halfway(effects []effect, when string, who victims) []strike {
	return during(effects, func(e effect, _ int) []strike {
		if e == anAppend || e.declared() && who == workerOnly {
			return nil
		}
		return []strike{{event: when + " " + string(e), victims: who}}
	})
}

// againAndAgain strikes each effect when it has run, and then at each point of its recovery.
func againAndAgain(effects []effect, rolledBack bool) []strike {
	return during(effects, func(e effect, number int) []strike {
		switch {
		case e.needsAPerson():
			return atPoints(number, "ran", "recovering", "recovered", "asked")
		case rolledBack && !e.remote():
			return atPoints(number, "ran", "saved")
		}
		return atPoints(number, "ran", "recovering", "recovered")
	})
}

func TestChaosWithTheDiskKept(t *testing.T) {
	runOrdeals(t,
		ordeal{name: "ran, and again during resume", effects: fewKinds, strikes: againAndAgain(fewKinds, false)},
		ordeal{name: "the command lives on", effects: fewKinds, strikes: halfway(fewKinds, "before", withWorker)},
		ordeal{name: "in the local sandbox", local: true, unasked: true, effects: []effect{anAppend, aCommit},
			strikes: []strike{{point: "ran:1"}, {event: "model request", skip: 1, victims: powerCut}}},
	)
}

func TestChaosWithTheDiskDeleted(t *testing.T) {
	runOrdeals(t,
		ordeal{name: "again before the resume's first checkpoint", onRunner: true, effects: []effect{anAppend, underAwk, aCommit},
			strikes: []strike{{point: "ran:3"}, {event: "before create"}, {event: "after upload"}}},
	)
}

func TestChaosFindsRepeatsWithTheGateOff(t *testing.T) {
	testChaosFindsRepeatsWithTheGateOff(t, programtest.Sample)
}

func testChaosFindsRepeatsWithTheGateOff(t *testing.T, part programtest.Part) {
	t.Parallel()
	for _, test := range []struct {
		ordeal
		want []string
	}{
		{ordeal{name: "disk kept", effects: everyKind, strikes: atEach(everyKind, "ran")},
			[]string{"repeated an-append", "repeated plain-curl", "repeated a-commit", "repeated probed-tool", "repeated under-awk"}},
		{ordeal{name: "disk deleted", onRunner: true, effects: fewKinds, strikes: atPoints(2, "ran")},
			[]string{"repeated plain-curl"}},
	} {
		part.Run(t, test.onRunner, test.name, func(t *testing.T) {
			t.Parallel()
			test.gateOff = true
			if faults := test.undergo(t).faults(); !slices.Equal(faults, test.want) {
				t.Errorf("the suite found %q, want %q", faults, test.want)
			}
		})
	}
}
