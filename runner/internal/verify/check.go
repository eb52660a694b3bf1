package verify

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/leg/state"
	"github.com/surehand-dev/surehand/runner/internal/verify/testrun"
	"github.com/surehand-dev/surehand/runner/result"
)

// Checker measures the agent's change, and checks it in fresh copies.
type Checker struct {
	*state.Shared
	Setup *Setup
	// Change is nil until it has been measured, and again once that is out of date.
	Change *Change
	// checked is the latest check, and checkedChange the digest of its change.
	checked       *result.Check
	checkedChange string
	// CheckedEdits is what the latest check saw inside a person's submodules.
	CheckedEdits SubmoduleEdits
}

// TakeBaseline checks the base, once for each command.
func (c *Checker) TakeBaseline(ctx context.Context) error {
	if c.Config.Accept == nil || c.Setup.Conflicted || c.Journal.Baseline.IsOf(c.Config.Accept) {
		return nil
	}
	c.Progress.Stage("Baseline: %s", c.Config.Accept.Title())
	baseline, _, err := c.check(ctx, &changeset.Set{Base: c.Sandbox().Beginning.Base}, c.borrowed())
	switch {
	case err != nil:
		return err
	case baseline.SetupFailed && !c.Setup.mending:
		return result.Cannot("Setup failed on a fresh copy of the base, so nothing could be checked. Set `setup` in %s. It printed:\n%s",
			config.Path, Tail(baseline.Output))
	}
	if part, lacking := lackingProgram(baseline); lacking && c.Result.Verify == nil { // given work may bring the program
		return result.Cannot("The check `%s` needs a program that is not installed %s, so the agent was not started. "+
			"Set `image`, `setup` or `accept` in %s. It printed:\n%s", part.Command, c.Workspace.Traits().Where, config.Path, Tail(part.Output))
	}
	c.Journal.Note(journal.Note{Baseline: baseline})
	if len(c.Journal.Messages) > 0 {
		return nil // the mark must not move past the agent's edits
	}
	return os.WriteFile(c.baselineMark(), nil, 0o600)
}

// BaselineAdvice tells the agent of a check that failed before it began.
func (c *Checker) BaselineAdvice() string {
	baseline := c.Journal.Baseline
	if baseline == nil || baseline.Passed() || baseline.SetupFailed {
		return ""
	}
	return "\n\nBefore any change the check fails. Its output ends:\n" + Printed(baseline)
}

// Verify settles the outcome.
func (c *Checker) Verify(ctx context.Context) (err error) {
	if c.Change.Set == nil || len(c.Change.Set.Entries) == 0 && c.Result.Ended != result.Clean && !c.Setup.Conflicted {
		return nil
	}
	check, err := c.CheckChange(ctx)
	if check == nil || err != nil {
		return err
	}
	c.Judge(check)
	file := c.Config.Dockerfile()
	if c.Result.Verify == nil && slices.ContainsFunc(c.Change.Set.Entries, func(e changeset.Entry) bool { return e.Path == file }) {
		c.Note("The change to %s was not tried: the check ran in an image built without it. Once you have read it, run `surehand verify` on your machine.", file)
	}
	if c.CheckedEdits.Size > 0 {
		c.Note("The check also saw the uncommitted edits inside this checkout's submodules.")
	}
	return nil
}

// Judge makes check the verdict.
func (c *Checker) Judge(check *result.Check) {
	c.Result.Check, c.Result.Outcome = check, result.Fail
	if check.Passed() {
		c.Result.Outcome = result.Pass
	}
}

// Withhold leaves a check in the result only if it has failed, since publishing works the outcome out again from it.
func (c *Checker) Withhold() {
	c.Result.Check, c.Result.Outcome = nil, result.NotChecked
	if c.checked != nil && !c.checked.Passed() && c.Change != nil && c.checkedChange == c.Change.Digest() {
		c.Judge(c.checked)
	}
}

// CheckChange runs the check once for each change. It returns nil if there is no check, or if the change is refused,
// since that may have rewritten what judges it.
func (c *Checker) CheckChange(ctx context.Context) (*result.Check, error) {
	if c.Config.Accept == nil || !c.Change.Publishable() {
		return nil, nil
	}
	digest := c.Change.Digest()
	if c.checkedChange == digest {
		return c.checked, nil
	}
	c.Progress.Stage("Check: %s", c.Config.Accept.Title())
	lent := c.untouched(c.borrowed())
	check, _, err := c.check(ctx, c.Change.Set, lent)
	if err != nil {
		return nil, err
	}
	c.checked, c.checkedChange = check, digest
	if len(lent) > 0 {
		c.Note("The check also saw what git ignores in this checkout, such as %s", strings.Join(lent[:min(3, len(lent))], ", "))
	}
	return check, nil
}

// Recheck checks another change than the agent's.
func (c *Checker) Recheck(ctx context.Context, set *changeset.Set) (*result.Check, error) {
	check, _, err := c.check(ctx, set, c.untouched(c.borrowed()))
	return check, err
}

// check runs setup and the acceptance command on the base plus change.
func (c *Checker) check(ctx context.Context, change *changeset.Set, lent []string) (*result.Check, testrun.Results, error) {
	deadline := time.Now().Add(c.CheckTime())
	edits, err := EditsIn(ctx, c.Workspace.Person())
	if err != nil {
		return nil, testrun.Results{}, err
	}
	c.CheckedEdits = edits
	box, check, err := c.freshCopy(ctx, change, lent, deadline)
	if err != nil {
		return nil, testrun.Results{}, err
	}
	defer box.Close()
	check.Command = c.Config.Accept.String()
	if check.SetupFailed {
		return check, testrun.Results{}, nil
	}
	tests, err := Acceptance{Accept: c.Config.Accept, Exec: box.Test, Deadline: deadline, Redact: c.Redact, Progress: c.Progress}.Run(ctx, check)
	if logs := box.StoppedServices(); logs != "" {
		check.Output += c.Redact.Replace(logs)
		c.Note("A service stopped during a check, so tests that need it may have failed or been skipped.")
	}
	return check, tests, err
}
