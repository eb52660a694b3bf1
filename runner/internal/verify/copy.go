package verify

import (
	"context"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/internal/workspace"
	"github.com/surehand-dev/surehand/runner/result"
)

// CopyOfChange is a fresh copy of the agent's change, set up as for the check.
func (c *Checker) CopyOfChange(ctx context.Context, deadline time.Time) (_ *workspace.Sandbox, setUp *result.Check, err error) {
	return c.freshCopy(ctx, c.Change.Set, c.untouched(c.borrowed()), deadline)
}

// freshCopy sets up the base plus change in a place that the agent never touched. setUp has its tree, and says how setup went.
func (c *Checker) freshCopy(ctx context.Context, change *changeset.Set, lent []string, deadline time.Time) (_ *workspace.Sandbox, setUp *result.Check, err error) {
	box, err := c.Workspace.Fresh(ctx)
	if err != nil {
		return nil, nil, result.Cannot("The sandbox for the check could not start: %v", err)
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
	if err := copyEdits(ctx, c.Workspace.Person(), box); err != nil {
		return nil, nil, err
	}
	if err := c.lendIgnored(box.Dir, lent); err != nil {
		return nil, nil, err
	}
	c.Network.SetPolicy(c.Setup.WorkPolicy())
	failed, ran, err := c.Setup.setUp(ctx, box, deadline)
	if err == nil && failed == "" {
		err = c.revertSetup(ctx, box)
	}
	if err != nil {
		return nil, nil, err
	}
	return box, &result.Check{Tree: tree, SetupFailed: failed != "", ExitCode: ran.ExitCode, TimedOut: ran.TimedOut, Output: c.Redact.Replace(ran.Output)}, nil
}

// revertSetup keeps the verdict about the tree that is published, even where setup regenerates a tracked file.
func (c *Checker) revertSetup(ctx context.Context, box *workspace.Sandbox) error {
	if len(c.Config.Setup) == 0 {
		return nil
	}
	paths, err := box.Revert(ctx)
	if len(paths) > 0 {
		c.Note("Setup changed tracked files, such as %s. They were put back before the check.", strings.Join(paths[:min(3, len(paths))], ", "))
	}
	return err
}
