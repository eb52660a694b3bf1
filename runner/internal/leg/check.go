package leg

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/workspace"
	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/runner/text"
)

const tailBytes = 2000

func (l *Leg) takeBaseline(ctx context.Context) error {
	if taken := l.Journal.Baseline; l.config.Accept == "" || l.Conflicted || taken != nil && taken.Command == l.config.Accept {
		return nil
	}
	l.Progress.Stage("Baseline: %s", l.config.Accept)
	baseline, err := l.check(ctx, &changeset.Set{Base: l.beginning.Base}, l.borrowed())
	switch {
	case err != nil:
		return err
	case baseline.SetupFailed:
		return cannot("Setup failed on a fresh copy of the base, so nothing could be checked. Set `setup` in %s. It printed:\n%s",
			config.Path, tail(baseline.Output))
	case process.LacksProgram(baseline.ExitCode, baseline.Output):
		where := "in " + l.config.Image
		if l.onHost() {
			where = "on this machine"
		}
		return cannot("The check `%s` needs a program that is not installed %s, so the agent was not started. "+
			"Set `image`, `setup` or `accept` in %s. It printed:\n%s", l.config.Accept, where, config.Path, tail(baseline.Output))
	}
	l.Journal.Note(journal.Note{Baseline: baseline})
	if len(l.Journal.Messages) > 0 {
		return nil // the mark must not move past the agent's edits
	}
	return os.WriteFile(l.baselineMark(), nil, 0o600)
}

func (l *Leg) baselineAdvice() string {
	baseline := l.Journal.Baseline
	if baseline == nil || baseline.Passed() {
		return ""
	}
	return "\n\nBefore any change the check fails. Its output ends:\n" + tail(baseline.Output)
}

// verify settles the outcome.
func (l *Leg) verify(ctx context.Context) (err error) {
	if l.change.Set == nil || len(l.change.Set.Entries) == 0 && l.result.Ended != result.Clean && !l.Conflicted {
		return nil
	}
	check, err := l.checkChange(ctx)
	if check == nil || err != nil {
		return err
	}
	l.judge(check)
	if l.checkedEdits.size > 0 {
		l.note("The check also saw the uncommitted edits inside this checkout's submodules.")
	}
	return nil
}

func (l *Leg) judge(check *result.Check) {
	if l.result.Check, l.result.Outcome = check, result.Fail; check.Passed() {
		l.result.Outcome = result.Pass
	}
}

// checkChange runs the check once for each change. It returns nil if there is no check, or if the change is refused,
// since that may have rewritten what judges it.
func (l *Leg) checkChange(ctx context.Context) (*result.Check, error) {
	if l.config.Accept == "" || !l.change.publishable() {
		return nil, nil
	}
	digest := l.change.Digest()
	if l.checkedChange == digest {
		return l.checked, nil
	}
	l.Progress.Stage("Check: %s", l.config.Accept)
	lent := l.untouched(l.borrowed())
	check, err := l.check(ctx, l.change.Set, lent)
	if err != nil {
		return nil, err
	}
	if l.checked, l.checkedChange = check, digest; len(lent) > 0 {
		l.note("The check also saw what git ignores in this checkout, such as %s", strings.Join(lent[:min(3, len(lent))], ", "))
	}
	return check, nil
}

func (l *Leg) checkTime() time.Duration { return minutes(l.config.Budget.CheckMinutes) }

// check runs setup and the acceptance command on the base plus change.
func (l *Leg) check(ctx context.Context, change *changeset.Set, lent []string) (*result.Check, error) {
	deadline := time.Now().Add(l.checkTime())
	edits, err := editsIn(ctx, l.personsCheckout())
	if err != nil {
		return nil, err
	}
	l.checkedEdits = edits
	box, check, err := l.freshCopy(ctx, change, lent, deadline)
	if err != nil {
		return nil, err
	}
	defer box.Close()
	if check.Command = l.config.Accept; check.SetupFailed {
		return check, nil
	}
	began := time.Now()
	ran, err := box.Exec(ctx, process.Command{Script: check.Command, Timeout: max(0, time.Until(deadline))})
	check.ExitCode, check.TimedOut, check.Output, check.Seconds = ran.ExitCode, ran.TimedOut, l.redact.Replace(ran.Output), time.Since(began).Seconds()
	return check, err
}

// freshCopy sets up the base plus change in a place that the agent never touched. setUp has its tree, and says how setup went.
func (l *Leg) freshCopy(ctx context.Context, change *changeset.Set, lent []string, deadline time.Time) (_ *workspace.Sandbox, setUp *result.Check, err error) {
	box, err := l.freshSandbox(ctx)
	if err != nil {
		return nil, nil, cannot("The sandbox for the check could not start: %v", err)
	}
	defer func() {
		if err != nil {
			box.Close()
		}
	}()
	tree, err := box.Checkout(ctx, change)
	if err != nil {
		return nil, nil, err
	}
	if err := copyEdits(ctx, l.personsCheckout(), box); err != nil {
		return nil, nil, err
	}
	if err := l.lendIgnored(box.Dir, lent); err != nil {
		return nil, nil, err
	}
	l.network.SetPolicy(l.workPolicy())
	failed, ran, err := l.setUp(ctx, box, deadline)
	if err == nil && failed == "" {
		err = l.revertSetup(ctx, box)
	}
	if err != nil {
		return nil, nil, err
	}
	return box, &result.Check{Tree: tree, SetupFailed: failed != "", ExitCode: ran.ExitCode, TimedOut: ran.TimedOut, Output: l.redact.Replace(ran.Output)}, nil
}

// revertSetup keeps the verdict about the tree that is published, even where setup regenerates a tracked file.
func (l *Leg) revertSetup(ctx context.Context, box *workspace.Sandbox) error {
	if len(l.config.Setup) == 0 {
		return nil
	}
	paths, err := box.Revert(ctx)
	if len(paths) > 0 {
		l.note("Setup changed tracked files, such as %s. They were put back before the check.", strings.Join(paths[:min(3, len(paths))], ", "))
	}
	return err
}

func ending(ran process.Result) string {
	if ran.TimedOut {
		return "ran out of time (budget.minutes)"
	}
	return fmt.Sprintf("failed with exit code %d", ran.ExitCode)
}

func tail(output string) string { return text.TrimmedTail(output, tailBytes) }
