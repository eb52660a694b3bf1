package leg

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/journal"
	"github.com/surehand-dev/surehand/runner/internal/process"
	"github.com/surehand-dev/surehand/runner/internal/sandbox"
	"github.com/surehand-dev/surehand/runner/internal/snapshot"
	"github.com/surehand-dev/surehand/runner/result"
)

const (
	exitNotFound = 127
	tailBytes    = 2000
)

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
	case baseline.ExitCode == exitNotFound && lacksProgram(baseline.Output):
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

// lacksProgram tells a program that is not on PATH from a script that the task is to write.
func lacksProgram(output string) bool {
	return regexp.MustCompile(`(?m)(^|: )[^\s/:]+: (command )?not found|env: [^\s/]+: No such file`).MatchString(output)
}

func (l *Leg) baselineAdvice() string {
	baseline := l.Journal.Baseline
	if baseline == nil || baseline.Passed() {
		return ""
	}
	return "\n\nBefore any change the check fails. Its output ends:\n" + tail(baseline.Output)
}

// verify settles the outcome. A refused change is not checked, since it may have rewritten what judges it.
func (l *Leg) verify(ctx context.Context) (err error) {
	if l.config.Accept == "" || l.change.Set == nil || len(l.result.Refused) > 0 {
		return nil
	}
	if len(l.change.Set.Entries) == 0 && l.result.Ended != result.Clean && !l.Conflicted {
		return nil
	}
	l.Progress.Stage("Check: %s", l.config.Accept)
	lent := l.untouched(l.borrowed())
	if l.result.Check, err = l.check(ctx, l.change.Set, lent); err != nil {
		return err
	}
	l.result.Outcome = result.Fail
	if l.result.Check.Passed() {
		l.result.Outcome = result.Pass
	}
	if len(lent) > 0 {
		l.result.Notes = append(l.result.Notes, "The check also saw what git ignores in this checkout, such as "+
			strings.Join(lent[:min(3, len(lent))], ", "))
	}
	return nil
}

// check runs setup and the acceptance command on the base plus change, in a place that the agent never touched.
func (l *Leg) check(ctx context.Context, change *changeset.Set, lent []string) (*result.Check, error) {
	box, err := l.freshSandbox(ctx)
	if err != nil {
		return nil, cannot("The sandbox for the check could not start: %v", err)
	}
	defer box.Close()
	check := &result.Check{Command: l.config.Accept}
	if check.Tree, err = box.Checkout(ctx, change); err != nil {
		return nil, err
	}
	if err := l.lendIgnored(box.Dir, lent); err != nil {
		return nil, err
	}
	l.network.SetPolicy(l.workPolicy())
	deadline := time.Now().Add(minutes(l.config.Budget.CheckMinutes))
	failed, ran, err := l.setUp(ctx, box, deadline)
	if check.SetupFailed = failed != ""; err == nil && !check.SetupFailed {
		err = l.revertSetup(ctx, box)
	}
	began := time.Now()
	if err == nil && !check.SetupFailed {
		ran, err = box.Exec(ctx, process.Command{Script: check.Command, Timeout: max(0, time.Until(deadline))})
	}
	check.ExitCode, check.TimedOut, check.Output = ran.ExitCode, ran.TimedOut, l.redact.Replace(ran.Output)
	check.Seconds = time.Since(began).Seconds()
	return check, err
}

// revertSetup keeps the verdict about the tree that is published, even where setup regenerates a tracked file.
func (l *Leg) revertSetup(ctx context.Context, box *sandbox.Sandbox) error {
	if len(l.config.Setup) == 0 {
		return nil
	}
	paths, err := box.Revert(ctx)
	if len(paths) > 0 {
		l.note("Setup changed tracked files, such as %s. They were put back before the check.", strings.Join(paths[:min(3, len(paths))], ", "))
	}
	return err
}

func (l *Leg) freshSandbox(ctx context.Context) (*sandbox.Sandbox, error) {
	if !l.onHost() {
		return l.startContainer(ctx)
	}
	// Some tools take a project's name from its folder.
	dir := filepath.Join(l.copiesDir(), filepath.Base(l.Checkout))
	removeTree(dir)
	if err := l.agent.Export(ctx, dir); err != nil {
		return nil, err
	}
	return l.startOnHost(ctx, snapshot.Place{Dir: dir, Shadow: dir + ".shadow", Disposable: true}, l.env())
}

func ending(ran process.Result) string {
	if ran.TimedOut {
		return "ran out of time (budget.minutes)"
	}
	return fmt.Sprintf("failed with exit code %d", ran.ExitCode)
}

func tail(output string) string {
	return strings.TrimSpace(strings.ToValidUTF8(output[max(0, len(output)-tailBytes):], ""))
}
