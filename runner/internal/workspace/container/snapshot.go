package container

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"

	"github.com/surehand-dev/surehand/internal/remote"
)

const (
	snapshotName = "localhost/surehand-snapshot"
	// snapshotRemoveTime is short enough for a leg that was told to stop. The engine finishes a slower removal by itself.
	snapshotRemoveTime = 5 * time.Second
)

// Snapshot is a container's files at one moment, without its volumes, as an image. It has the container's labels.
type Snapshot struct {
	image, hostname string
	volumes         []string
}

// Snapshot must be taken while no command runs.
func (c *Container) Snapshot(ctx context.Context) (*Snapshot, error) {
	self, err := c.engine.ContainerInspect(ctx, c.id, client.ContainerInspectOptions{})
	if err != nil {
		return nil, err
	}
	// An engine without root may be unable to pause a container. Podman refuses a request without a config.
	made, err := c.engine.ContainerCommit(ctx, c.id, client.ContainerCommitOptions{
		Reference: fmt.Sprintf("%s:%.12s", snapshotName, c.id), NoPause: true, Config: &container.Config{}})
	if err != nil {
		return nil, err
	}
	return &Snapshot{image: made.ID, hostname: self.Container.Config.Hostname, volumes: c.Volumes}, nil
}

// Image names it to the engine.
func (s *Snapshot) Image() string { return s.image }

// launchFrom copies nothing, as the snapshot has the worker and the workspace.
func (c *Container) launchFrom(ctx context.Context, s *Snapshot, worker executable) (err error) {
	c.Volumes = s.volumes
	c.id, err = create(ctx, c.engine, s.image, s.hostname)
	if err != nil {
		return fmt.Errorf("cannot create a container from the snapshot of setup: %w", err)
	}
	return c.run(ctx, worker, "the snapshot of setup")
}

// Remove follows the Close of each container that was started from s. What it cannot remove is left to a later start.
func (s *Snapshot) Remove() {
	ctx, cancel := context.WithTimeout(context.Background(), snapshotRemoveTime)
	defer cancel()
	engine, err := connect(ctx)
	if err != nil {
		return
	}
	defer engine.Close()
	// The last container may still be on its way out.
	for !removeImage(ctx, engine, s.image) && remote.Sleep(ctx, 100*time.Millisecond) == nil {
	}
}

func removeImage(ctx context.Context, engine *client.Client, id string) (gone bool) {
	_, err := engine.ImageRemove(ctx, id, client.ImageRemoveOptions{})
	return err == nil || errdefs.IsNotFound(err)
}

// sweepSnapshots removes those of dead owners. An owner that cannot be seen from here has a container while it lives.
func sweepSnapshots(ctx context.Context, engine *client.Client, sandboxes []container.Summary) {
	list, _ := engine.ImageList(ctx, client.ImageListOptions{Filters: client.Filters{}.Add("label", label)})
	for _, image := range list.Items {
		// Engines differ in how they read filters, and no other image may go.
		if image.Labels[label] == "" || len(image.RepoTags) != 1 || !strings.HasPrefix(image.RepoTags[0], snapshotName+":") {
			continue
		}
		inUse := slices.ContainsFunc(sandboxes, func(c container.Summary) bool { return c.Labels[ownerLabel] == image.Labels[ownerLabel] })
		if abandoned(ctx, engine, image.Labels, !inUse, image.Created) {
			removeImage(ctx, engine, image.ID)
		}
	}
}
