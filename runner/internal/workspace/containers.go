package workspace

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/surehand-dev/surehand/runner/internal/workspace/container"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/internal/workspace/snapshot"
	"github.com/surehand-dev/surehand/runner/internal/workspace/worker"
)

// containers makes each sandbox a new container with a copy of source, whose only way out is the network gate.
type containers struct {
	common
	source string
}

func (c *containers) Traits() Traits { return Traits{Isolated: true, Where: "in " + c.Config.Image} }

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
	c.agent, err = c.Fresh(ctx)
	return err
}

// Refresh exports the person's uncommitted work, and none of the ignored files where their secrets may be.
func (c *containers) Refresh(ctx context.Context) error {
	if c.person == nil {
		return nil
	}
	c.source = filepath.Join(c.copies(), "source")
	files.RemoveTree(c.source)
	return c.person.Export(ctx, c.source)
}

func (c *containers) Fresh(ctx context.Context) (*Sandbox, error) {
	conn, err := container.Start(ctx, container.Spec{Image: c.Config.Image, Source: c.source, Progress: c.Progress})
	if unusable, found := errors.AsType[container.Unusable](err); found && c.Disposable {
		return nil, unusable.Cause // a job has no --image host to fall back on
	} else if err != nil {
		return nil, err
	}
	place := snapshot.Place{Dir: container.Workspace, Shadow: "/.surehand/shadow", Disposable: true}
	inside := &worker.Container{Authorities: authorities(conn.Authorities)}
	box, err := open(ctx, conn, worker.Opening{Place: place, Proxy: true, Env: c.env(), Container: inside})
	if err != nil {
		return nil, fmt.Errorf("image %s: %w", c.Config.Image, err)
	}
	box.Paths = Paths{Root: box.Dir, Home: "/root", Scratch: "/tmp", Self: container.WorkerPath, Runtime: "/.surehand/guest"}
	box.inside, box.volumes = inside, conn.Volumes
	box.another = func(ctx context.Context) (pipe, error) { return conn.Beside(ctx) }
	go c.Network.Serve(box.Connections())
	return box, nil
}
