package result

import "cmp"

// Settle works out Outcome and Proof from the rest of the result. It is the only rule for them, in a run and in publish.
func (r *Result) Settle() {
	r.Outcome, r.Proof = r.shown()
	if r.Outcome == Pass && r.Finish.GaveUp() {
		r.Outcome, r.Proof = NotChecked, ""
	}
}

// shown is what the runs show, whatever the agent says.
func (r *Result) shown() (Outcome, Proof) {
	tests, evidence := cmp.Or(r.Tests, &Tests{}), cmp.Or(r.Evidence, &Evidence{})
	switch {
	case r.Check == nil:
		return NotChecked, ""
	case !r.Check.Passed():
		return Fail, ""
	case len(r.Changed) == 0 && r.Verify != nil:
		return Pass, "" // the question was only whether the check passes
	case len(r.Changed) == 0:
		return NotChecked, ""
	case Weakened(tests, evidence):
		return NotChecked, TestsChanged
	case (r.Baseline.ranAndFailed() || evidence.OldCode.ranAndFailed()) && (len(tests.Fixed) > 0 || evidence.ByExitCode):
		return Pass, Proven
	}
	return Pass, Unproven
}

// Weakened reports whether a check that passed may have asked less than the base's does. Either argument may be nil.
func Weakened(tests *Tests, evidence *Evidence) bool {
	e := cmp.Or(evidence, &Evidence{})
	return tests != nil && len(tests.Lost) > 0 || len(e.Changed) > 0 || len(e.Doubts) > 0 || e.OldTests != nil && !e.OldTests.Passed() && !e.FirstTests
}

func (c *Check) ranAndFailed() bool { return c != nil && !c.Passed() && !c.SetupFailed }
