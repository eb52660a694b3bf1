package leg

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/gate/controls"
	"github.com/surehand-dev/surehand/runner/internal/workspace"
	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
	"github.com/surehand-dev/surehand/runner/internal/workspace/snapshot"
	"github.com/surehand-dev/surehand/runner/result"
)

// controlled reports whether there is any rule, and then readies l.controls for the agent's present sandbox.
func (l *Leg) controlled() bool {
	if len(l.config.Controls)+len(l.config.Protect) == 0 {
		return false
	}
	if l.controls == nil || l.controls.Sandbox != l.agent {
		l.controls = &controls.Engine{Journal: l.Journal, Sandbox: l.agent, Registered: l.Registered, Progress: l.Progress,
			Redact: l.redact, Approved: l.approved, Measure: l.changeSoFar}
		l.controls.Load()
	}
	return true
}

func (l *Leg) changeSoFar(ctx context.Context) (controls.Change, error) {
	if l.Journal.Spec.Ask {
		return controls.Change{}, nil
	}
	now, err := l.readChange(ctx)
	if err != nil {
		return controls.Change{}, err
	}
	if l.change != nil {
		l.change = now // the worker's patch is of the latest reading
	}
	seen := controls.Change{Digest: now.Digest(), Paths: slices.Clone(l.Memory.Pushed), Oversize: now.Set == nil,
		Partial: len(l.Memory.Pushed) >= result.MaxPushed}
	if now.Set != nil {
		for _, entry := range now.Set.Entries {
			if !slices.Contains(l.Memory.Pushed, entry.Path) {
				seen.Paths = append(seen.Paths, entry.Path)
			}
		}
	}
	return seen, nil
}

func (l *Leg) controlsRunCommands() bool {
	return slices.ContainsFunc(l.config.Controls, func(c config.Control) bool { return c.Run != "" })
}

// controlsAtStart runs before any request of a leg.
func (l *Leg) controlsAtStart(ctx context.Context) error {
	if !l.controlled() {
		return nil
	}
	return l.controls.Start(ctx)
}

// controlsBeforeRequest runs before each request of the agent's, when no call is open.
func (l *Leg) controlsBeforeRequest(ctx context.Context) error {
	if !l.controlled() {
		return nil
	}
	return l.controls.BeforeRequest(ctx)
}

// controlsAtStop returns what sends the agent back.
func (l *Leg) controlsAtStop(ctx context.Context) (string, error) {
	if len(l.config.Controls) == 0 || !l.controlled() {
		return "", nil
	}
	if stages := l.Journal.Stages; stages.Racing && stages.Attempts.Made < stages.Attempts.Allowed {
		if check, err := l.checkChange(ctx); err != nil || !check.Passed() {
			return "", err // this attempt is about to be thrown away
		}
	}
	work := controls.Finished{Said: l.lastWords(l.Journal), CheckTime: l.checkTime()}
	fresh := &stopCopy{leg: l}
	defer fresh.close()
	if l.change.publishable() {
		work.Run, work.Accept = fresh.run, func(ctx context.Context) (*result.Check, error) {
			fresh.close() // on the host, the check's copy takes the same folder
			return l.checkChange(ctx)
		}
	}
	objection, err := l.controls.Stop(ctx, work)
	if objection == "" && err == nil && l.controlsRunCommands() {
		err = l.measure(ctx) // a user's command may have written
	}
	return objection, err
}

// stopCopy is one fresh copy of the change, made when the first command needs it.
type stopCopy struct {
	leg   *Leg
	box   *workspace.Sandbox
	setUp *result.Check
}

func (c *stopCopy) run(ctx context.Context, command process.Command) (_ process.Result, err error) {
	if l := c.leg; !l.change.publishable() {
		return process.Result{ExitCode: 1, Output: l.brokenRules()}, nil
	} else if c.box == nil {
		c.box, c.setUp, err = l.freshCopy(ctx, l.change.Set, l.untouched(l.borrowed()), time.Now().Add(l.checkTime()))
	} else {
		_, err = c.box.Revert(ctx) // so that one command cannot edit what the next one judges
	}
	if err != nil {
		return process.Result{}, err
	}
	if c.setUp.SetupFailed {
		return process.Result{ExitCode: 1, Output: c.setUp.Output + "\n[setup failed, so the command did not run]"}, nil
	}
	return c.box.Exec(ctx, command)
}

func (c *stopCopy) close() {
	if c.box != nil {
		c.box.Close()
		c.box = nil
	}
}

// veto returns why a control lets nothing pass, or nil.
func (l *Leg) veto() error {
	if l.controls == nil {
		return nil
	}
	return l.controls.Veto()
}

// heedVeto reports only a check that has failed. One that passed must stay out of the result, since publishing works
// the outcome out again from it.
func (l *Leg) heedVeto() {
	if l.veto() == nil {
		return
	}
	l.end(context.Background(), l.veto())
	l.result.Check, l.result.Outcome = nil, result.NotChecked
	if l.checked != nil && !l.checked.Passed() && l.change != nil && l.checkedChange == l.change.Digest() {
		l.result.Check, l.result.Outcome = l.checked, result.Fail
	}
}

// releaseCheckout ends the holds on a person's files, which a crash alone leaves standing.
func (l *Leg) releaseCheckout(ctx context.Context) error {
	if l.controls == nil || !l.inPlace() {
		return nil
	}
	displaced := filepath.Join(l.StateDir, "shadow", snapshot.Displaced)
	if _, err := os.Stat(displaced); err == nil {
		l.note("The files that were overwritten or removed in putting paths back are kept in %s.", displaced)
	}
	return l.controls.Release(ctx)
}
