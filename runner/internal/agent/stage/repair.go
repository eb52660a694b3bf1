package stage

import (
	"cmp"
	"context"
	"slices"

	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/gate/rules"
	"github.com/surehand-dev/surehand/runner/internal/verify/evidence"
	"github.com/surehand-dev/surehand/runner/result"
)

// repairStage sends the agent back with the evidence against its work, and reminds it once of work that shows nothing.
type repairStage struct{ *base }

func (st repairStage) finished() bool { return st.preset.Repairs > 0 && !st.Journal.Finish().GaveUp() }

func (st repairStage) judge(ctx context.Context) (bool, string, error) {
	if !st.checker.Change.Publishable() {
		return false, "", nil
	}
	found, err := st.checker.Examine(ctx)
	if err != nil {
		return false, "", err
	}
	unchanged := len(st.checker.Change.Set.Entries) == 0
	needsNone := unchanged && st.Journal.Finish().Is(result.NoChange)
	failed, objection := found != nil && !found.Check.Passed(), ""
	switch {
	case needsNone && (!failed || !st.checker.Setup.Conflicted): // a merge is a change, even if the agent adds nothing
	case failed:
		if !failsOnlyAsBefore(found, st.Journal.Baseline) && !st.controlGaveUp() {
			objection = st.repair("The check failed", failureText(found))
		}
	case unchanged:
		objection = st.remind("Nothing has changed", noChangeReminder)
	case found.Weakened():
		objection = st.questionTests(found)
	case found != nil && found.OwnCode && !found.Proven() && !st.checker.Setup.Conflicted:
		objection = st.remind("No test fails without the change", unprovenReminder)
	}
	return objection == "" && !failed, objection, nil
}

// failsOnlyAsBefore reports whether the change has mended some tests, and all that still fails is what the agent was told of at the start.
func failsOnlyAsBefore(found *evidence.Findings, baseline *result.Check) bool {
	tests := cmp.Or(found.Tests, &result.Tests{})
	changed := cmp.Or(found.Evidence, &result.Evidence{}).Changed
	if len(tests.Fixed) == 0 || len(tests.StillFailing) == 0 || len(tests.Broken)+len(tests.Lost)+len(changed) > 0 || found.Check.TimedOut || baseline == nil {
		return false
	}
	return !slices.ContainsFunc(found.Check.Failed(), func(now result.Part) bool {
		return !slices.ContainsFunc(baseline.Failed(), func(before result.Part) bool { return before.Name == now.Name })
	})
}

// controlGaveUp reports whether a control has already sent the agent back from the check, as often as its own limit allows.
func (st repairStage) controlGaveUp() bool {
	return slices.ContainsFunc(rules.Of(st.Config), func(r rules.Rule) bool {
		return r.Require == "accept" && st.Journal.Controls.Each[r.Key].GaveUp
	})
}

// questionTests asks once about each weakened test, since the agent may stand by a change that the task calls for.
func (st repairStage) questionTests(found *evidence.Findings) string {
	asked := st.Journal.Stages.Questioned
	fresh := slices.DeleteFunc(weakenings(found), func(mark string) bool { return slices.Contains(asked, mark) })
	if len(fresh) == 0 || st.Earlier != nil && !found.OwnTests { // an earlier request has answered for those
		return ""
	}
	objection := st.repair("Tests were changed", weakenedText(found))
	if objection != "" {
		st.Journal.Advance(func(s *journal.Stages) { s.Questioned = slices.Concat(asked, fresh) })
	}
	return objection
}

// maxQuestioned keeps the journal small when a whole suite is lost.
const maxQuestioned = 200

// weakenings names the weakened tests, or all of them as one where the runner gives no ids.
func weakenings(found *evidence.Findings) []string {
	names := slices.Concat(cmp.Or(found.Evidence, &result.Evidence{}).Changed, cmp.Or(found.Tests, &result.Tests{}).Lost)
	return append(names[:min(len(names), maxQuestioned)], "")
}

func (st repairStage) repair(why, message string) string {
	if !st.runner.HasRoomFor(message) {
		return ""
	}
	return st.sendBack(why, message)
}

// remind uses up no repair.
func (st repairStage) remind(why, message string) string {
	if !st.finished() || st.Journal.Stages.Reminded || !st.runner.OffersFinish() || !st.runner.HasRoomFor(message) {
		return ""
	}
	st.Journal.Advance(func(s *journal.Stages) { s.Reminded = true })
	st.Progress.Stage("%s, so the agent is reminded, once.", why)
	return message
}

// sendBack returns "" once the repairs are used up, or if the agent has given up.
func (st *base) sendBack(why, message string) string {
	j := st.Journal
	if j.Stages.Repairs >= st.preset.Repairs || j.Finish().GaveUp() {
		return ""
	}
	j.Advance(func(s *journal.Stages) { s.Repairs++ })
	st.Progress.Stage("%s, so the agent is sent back (repair %d of %d).", why, j.Stages.Repairs, st.preset.Repairs)
	return message
}
