// Package evidence shows what a change's tests prove: that it is needed, and that none was weakened.
// Gatherer does the running, and Decide, which runs nothing, says what follows from it.
package evidence

import (
	"slices"

	"github.com/surehand-dev/surehand/runner/internal/verify/testrun"
	"github.com/surehand-dev/surehand/runner/result"
)

// Run is one run of the check.
type Run struct {
	Check *result.Check
	testrun.Results
}

// NewRun gives check its counts.
func NewRun(check *result.Check, results testrun.Results) Run {
	r := Run{Check: check, Results: results}
	if len(r.Tests) > 0 {
		check.Counts = &result.Counts{Passed: len(r.with(testrun.Passed)), Failed: len(r.with(testrun.Failed, testrun.Unbuilt)), Skipped: len(r.with(testrun.Skipped))}
	}
	return r
}

// brief is the check, with its output only if it failed.
func (r Run) brief() *result.Check {
	if r.Check.Passed() {
		return r.Check.WithoutOutput()
	}
	return r.Check
}

// suitesUnbuilt are those that the runner can name.
func (r Run) suitesUnbuilt() []string {
	return slices.DeleteFunc(slices.Clone(r.Unbuilt), func(suite string) bool { return suite == testrun.Everything })
}

// with lists the tests that went in one of these ways.
func (r Run) with(statuses ...testrun.Status) []testrun.Test {
	return slices.DeleteFunc(slices.Clone(r.Tests), func(t testrun.Test) bool { return !slices.Contains(statuses, t.Status) })
}

// namesCause reports whether a test or a suite is to blame for a failure.
func (r Run) namesCause() bool {
	return len(r.Unbuilt) > 0 || len(r.with(testrun.Failed, testrun.Unbuilt)) > 0
}

// mayBeChance reports whether the run failed in a way that a second could contradict, at a bearable cost.
func (r Run) mayBeChance() bool {
	onlyUnbuilt := r.namesCause() && len(r.with(testrun.Failed)) == 0
	return !r.Check.Passed() && !r.Check.TimedOut && !r.Check.SetupFailed && !onlyUnbuilt
}

// Tries are the runs of one tree: none if it was not needed, and two if the first left a question.
type Tries []Run

// Runs are the four trees: the base, the change, the new code with the base's tests, and the base's code with the new tests.
type Runs struct {
	Base, New, OldTests, OldCode Tries
	// Rest is OldCode without the test files that did not import there, if those kept all others from running.
	Rest Tries
}

// best is the run that passed, or else the first. It has no Check if there is none.
func (t Tries) best() Run {
	if len(t) == 0 {
		return Run{}
	}
	return t[max(0, slices.IndexFunc(t, func(r Run) bool { return r.Check.Passed() }))]
}

// status is how a test went, if it went the same way each time that it was reached.
func (t Tries) status(test testrun.Test) (status testrun.Status, steady bool) {
	for _, run := range t {
		if now := run.StatusOf(test); status == "" {
			status = now
		} else if now != "" && now != status {
			return "", false
		}
	}
	return status, true
}

// always reports whether a test was reached, and went in one of these ways each time.
func (t Tries) always(test testrun.Test, statuses ...testrun.Status) bool {
	status, _ := t.status(test)
	return slices.Contains(statuses, status)
}

// flaky are the tests that both passed and failed.
func (t Tries) flaky() (tests []testrun.Test) {
	for _, run := range t {
		for _, test := range run.with(testrun.Failed, testrun.Unbuilt) {
			if slices.ContainsFunc(t, func(other Run) bool { return other.StatusOf(test) == testrun.Passed }) {
				tests = append(tests, test)
			}
		}
	}
	return tests
}

// failByExitCode reports whether each run came to its end and failed, with no test to blame.
func (t Tries) failByExitCode() bool {
	return len(t) > 0 && !slices.ContainsFunc(t, func(r Run) bool { return !r.mayBeChance() || r.namesCause() })
}
