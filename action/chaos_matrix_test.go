//go:build linux && ci

package action_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/surehand-dev/surehand/internal/programtest"
)

var (
	allKinds   = append(slices.Clone(everyKind), underPython)
	bothSides  = []string{"before", "after"}
	atTheClose = []strike{{point: "finished"}, {point: "checked"}}
)

// atEveryPoint has what is the same with the disk kept and deleted.
func atEveryPoint(onRunner bool, who ...victims) []ordeal {
	ordeals := []ordeal{
		{name: "finished and checked", strikes: atTheClose, unasked: true},
		{name: "again during resume", strikes: againAndAgain(allKinds, onRunner)},
		{name: "again during the retry", strikes: during(allKinds, func(e effect, number int) []strike {
			if e.declared() {
				return atPoints(number, "started", "ran") // a resend does not start it anew
			}
			return atPoints(number, "started", "started", "ran")
		})},
		{name: "waiting for the model", strikes: slices.Repeat([]strike{{event: "model request", skip: 1}}, 4), unasked: true},
	}
	for _, point := range []string{"replied", "intended", "started", "stored", "ran", "done"} {
		// On a runner only what is stored counts, and at "done" the result is not stored yet.
		unasked := point == "replied" || point == "intended" || point == "done" && !onRunner
		ordeals = append(ordeals, ordeal{name: point, strikes: atEach(allKinds, point), unasked: unasked})
	}
	for _, when := range bothSides {
		for _, who := range who {
			ordeals = append(ordeals, ordeal{name: fmt.Sprint(when, " it lands ", who), strikes: halfway(allKinds, when, who)})
		}
	}
	for i := range ordeals {
		ordeals[i].effects, ordeals[i].onRunner = allKinds, onRunner
	}
	return ordeals
}

func TestChaosMatrixWithTheDiskKept(t *testing.T) {
	runOrdeals(t, atEveryPoint(false, supervisorOnly, workerOnly, withWorker, powerCut)...)
}

func TestChaosMatrixWithTheDiskDeleted(t *testing.T) {
	runOrdeals(t, append(atEveryPoint(true, powerCut),
		ordeal{name: "saved", onRunner: true, effects: allKinds, strikes: atEach(allKinds, "saved")},
		ordeal{name: "ran, and re-run", onRunner: true, rerun: true, effects: allKinds, strikes: atEach(allKinds, "ran")},
		ordeal{name: "stored, but the reply was lost", onRunner: true, rerun: true, effects: fewKinds, strikes: []strike{
			{job: "admit", event: "after record"}, {event: "after finalize", skip: 1},
			{job: "publish", event: "after branch"}, {job: "publish", event: "after pull request"}, {job: "publish", event: "after record"},
		}},
	)...)
}

// TestChaosMatrixOfWrites kills on both sides of each write to GitHub, in a first run and in one that resumes.
func TestChaosMatrixOfWrites(t *testing.T) {
	var ordeals []ordeal
	add := func(name string, rerun bool, strikes ...strike) {
		ordeals = append(ordeals, ordeal{name: fmt.Sprint(name, strikes[len(strikes)-1]), onRunner: true, rerun: rerun,
			effects: []effect{anAppend, underAwk, aCommit}, strikes: strikes})
	}
	// Each of these leaves a checkpoint with work in it, and the first also a question.
	inDoubt, further := strike{point: "ran:2"}, strike{point: "ran:3"}
	for _, when := range bothSides {
		add("", true, strike{job: "admit", event: when + " record"})
		for closeThenAdmit := range 2 {
			s := strike{job: "admit", event: when + " record", skip: closeThenAdmit}
			add("resuming, ", false, further, s)
			add("answering and re-run, ", true, inDoubt, s)
		}
		for _, write := range []string{"create", "upload", "block list", "finalize"} {
			// The first checkpoint, the remote effect's intent and its result, the patch, and the handover.
			for artifact := range 5 {
				add("", false, strike{event: when + " " + write, skip: artifact})
			}
			add("resuming, ", false, further, strike{event: when + " " + write})
		}
		add("re-run, ", true, further, strike{event: when + " finalize"})
		add("answering, ", false, inDoubt, strike{event: when + " finalize"})
		for _, write := range []string{"branch", "pull request", "record"} {
			add("", false, strike{job: "publish", event: when + " " + write})
			add("re-run, ", true, strike{job: "publish", event: when + " " + write})
		}
		add("after a dead run job, ", false, inDoubt, strike{job: "publish", event: when + " record"})
	}
	runOrdeals(t, ordeals...)
}

// TestChaosOnOtherRuntimes has a sample of the matrix. The flag -runtime runs all of it.
func TestChaosOnOtherRuntimes(t *testing.T) {
	effects := []effect{anAppend, plainCurl, aCommit, probedTool}
	var ordeals []ordeal
	for _, runtime := range []string{"claude-code", "codex"} {
		ordeals = append(ordeals,
			ordeal{name: runtime + ", disk kept", runtime: runtime, effects: effects, strikes: []strike{
				{point: "ran:1"}, {event: "after plain-curl"}, {event: "before a-commit", victims: withWorker}, {point: "replied:4"}}},
			ordeal{name: runtime + ", disk deleted", runtime: runtime, onRunner: true, effects: effects, strikes: []strike{
				{point: "ran:2"}, {point: "ran:3"}, {event: "after probed-tool", victims: powerCut}, {point: "finished"}}})
	}
	runOrdeals(t, ordeals...)
}

func TestChaosFindsRepeatsWithTheGateOffInOtherCases(t *testing.T) {
	testChaosFindsRepeatsWithTheGateOff(t, programtest.Rest)
}
