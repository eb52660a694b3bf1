package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/surehand-dev/surehand/runner/internal/workspace/container"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/internal/workspace/inputs"
	"github.com/surehand-dev/surehand/runner/internal/workspace/snapshot"
	"github.com/surehand-dev/surehand/runner/internal/workspace/worker"
)

// containers makes each sandbox a new container with a copy of source, whose only way out is the network gate.
type containers struct {
	common
	source string
	image  image
}

func (c *containers) Traits() Traits {
	return Traits{Isolated: true, Snapshots: true, Where: "in " + c.Config.Image}
}

func (c *containers) Start(ctx context.Context) (err error) {
	if !c.Disposable && c.person == nil {
		c.person, err = onHost(ctx, c.Task, string(c.Folder), c.checkoutPlace(), nil)
		if err != nil {
			return err
		}
		if _, err := c.person.Begin(ctx); err != nil {
			return err
		}
		if err := c.Refresh(ctx); err != nil {
			return err
		}
	}
	if c.snapshot != nil && !c.snapshot.FillsServices {
		c.agent, err = c.snapshot.Open(ctx, inputs.Nothing)
	} else {
		c.agent, err = c.Fresh(ctx)
	}
	return err
}

// Refresh exports the person's uncommitted work, and none of the ignored files where their secrets may be.
func (c *containers) Refresh(ctx context.Context) error {
	if c.person == nil {
		return nil
	}
	c.source = filepath.Join(c.copies(), "source")
	files.RemoveTree(c.source)
	return c.export(ctx, c.person, c.source)
}

func (c *containers) Fresh(ctx context.Context) (*Sandbox, error) {
	return c.launch(ctx, origin{})
}

func (c *containers) launch(ctx context.Context, from origin) (*Sandbox, error) {
	ctx = container.WithLogins(ctx, c.Network.Logins())
	conn, err := c.startContainer(ctx, from)
	if unusable, found := errors.AsType[container.Unusable](err); found && c.Disposable {
		return nil, unusable.Cause // a job has no --image host to fall back on
	} else if err != nil {
		return nil, err
	}
	place := snapshot.Place{Dir: container.Workspace, Shadow: "/.surehand/shadow", Disposable: true, Against: c.Against, Base: from.base, KeepsSetup: from.ready}
	inside := &worker.Container{Authorities: c.Network.Authorities(conn.Authorities), User: from.user, Resumed: from.resumed, Services: addressesOf(c.Config.Services)}
	box, err := open(ctx, conn, worker.Opening{Place: place, Proxy: true, Env: c.env(), Container: inside})
	if err != nil {
		return nil, fmt.Errorf("image %s: %w", c.Config.Image, err)
	}
	box.Paths = Paths{Root: box.Dir, Home: "/root", Scratch: "/tmp", Self: container.WorkerPath, Runtime: "/.surehand/guest"}
	box.inside, box.volumes, box.commit, box.Ready = inside, conn.Volumes, conn.Snapshot, from.ready
	box.another = func(ctx context.Context) (pipe, error) { return conn.Beside(ctx) }
	go c.Network.Serve(box.Connections())
	if err := c.startServices(ctx, box, conn); err != nil {
		box.Close()
		return nil, err
	}
	return box, nil
}

func (c *containers) startContainer(ctx context.Context, from origin) (*container.Container, error) {
	if err := c.image.make(ctx, c.Config, cmp.Or(c.Trusted, c.source), c.Progress); err != nil {
		return nil, err
	}
	return container.Start(ctx, container.Spec{Image: c.image.name, Source: c.source, Snapshot: from.files, Progress: c.Progress})
}

func (c *containers) Close() {
	c.common.Close()
	c.image.remove()
}
