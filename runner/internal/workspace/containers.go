package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/surehand-dev/surehand/runner/internal/workspace/container"
	"github.com/surehand-dev/surehand/runner/internal/workspace/worker"
)

// containers makes each sandbox a new container with a copy of source, whose only way out is the network gate.
type containers struct {
	isolated
	image image
}

func newContainers(spec Spec) *containers {
	c := &containers{}
	c.isolated = newIsolated(spec, c.launchFrom)
	return c
}

func (c *containers) Traits() Traits {
	return Traits{Isolated: true, Personal: !c.Disposable, Snapshots: true, Where: "in " + c.Config.Image}
}

func (c *containers) Keep(ctx context.Context, sealed worker.Sealed) error {
	kept, err := c.agent.commit(ctx)
	if err == nil {
		c.keep(sealed, kept)
	}
	return err
}

func (c *containers) launchFrom(ctx context.Context, from origin) (*Sandbox, error) {
	ctx = container.WithLogins(ctx, c.Network.Logins())
	conn, err := c.startContainer(ctx, from)
	if unusable, found := errors.AsType[container.Unusable](err); found && c.Disposable {
		return nil, unusable.Cause // a job has no --image host to fall back on
	} else if err != nil {
		return nil, err
	}
	inside := &worker.Container{Authorities: c.Network.Authorities(conn.Authorities), Services: addressesOf(c.Config.Services)}
	box, err := c.openAt(ctx, conn, container.Workspace, from, inside)
	if err != nil {
		return nil, fmt.Errorf("image %s: %w", c.Config.Image, err)
	}
	box.Paths.Home, box.Paths.Self, box.volumes, box.commit = "/root", container.WorkerPath, conn.Volumes, conn.Snapshot
	box.another = func(ctx context.Context) (pipe, error) { return conn.Beside(ctx) }
	if err := c.startServices(ctx, box, conn); err != nil {
		box.Close()
		return nil, err
	}
	return box, nil
}

func (c *containers) startContainer(ctx context.Context, from origin) (*container.Container, error) {
	source, err := c.source()
	if err != nil {
		return nil, err
	}
	if err := c.image.make(ctx, c.Config, cmp.Or(c.Trusted, source), c.Progress); err != nil {
		return nil, err
	}
	kept, _ := from.files.(*container.Snapshot) // nil for none
	return container.Start(ctx, container.Spec{Image: c.image.name, Source: source, Snapshot: kept, Progress: c.Progress})
}

func (c *containers) Close() {
	c.isolated.Close()
	c.image.remove()
}
