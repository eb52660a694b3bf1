package container

import (
	"context"
	"os"
	"time"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"

	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
)

const (
	// ownerLabel names the process that made a container, and ownerContainerLabel the container in which that runs.
	ownerLabel          = "surehand.owner"
	ownerContainerLabel = "surehand.owner.container"
	// abandonedAfter is far longer than any start takes.
	abandonedAfter = time.Hour
)

// ownContainer is the one in which this process runs, as the action does. Its ID is empty if there is none on this engine.
func ownContainer(ctx context.Context, engine *client.Client) container.InspectResponse {
	const shortID = 12
	hostname, _ := os.Hostname()
	if len(hostname) != shortID {
		return container.InspectResponse{}
	}
	own, err := engine.ContainerInspect(ctx, hostname, client.ContainerInspectOptions{})
	if err != nil || len(own.Container.ID) < shortID || own.Container.ID[:shortID] != hostname {
		return container.InspectResponse{}
	}
	return own.Container
}

func labels(ctx context.Context, engine *client.Client) map[string]string {
	return map[string]string{label: "true", ownerLabel: process.Signature(), ownerContainerLabel: ownContainer(ctx, engine).ID}
}

// sweep removes the containers and snapshots of dead owners. A container that has started goes by itself with its owner, but one that was
// still being filled does not. What cannot be removed now is left to the next start.
func sweep(ctx context.Context, engine *client.Client) {
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	list, _ := engine.ContainerList(ctx, client.ContainerListOptions{All: true, Filters: client.Filters{}.Add("label", label)})
	for _, item := range list.Items {
		// Podman has more words than Docker for a container that has not started.
		unstarted := item.State == container.StateCreated || item.State == "configured"
		if abandoned(ctx, engine, item.Labels, unstarted, item.Created) {
			_, _ = engine.ContainerRemove(ctx, item.ID, client.ContainerRemoveOptions{Force: true, RemoveVolumes: true})
		}
	}
	sweepSnapshots(ctx, engine, list.Items)
}

// abandoned goes by the owner in labels. Where that cannot be seen, what is idle goes by its age.
func abandoned(ctx context.Context, engine *client.Client, labels map[string]string, idle bool, created int64) bool {
	if alive, known := process.Lives(labels[ownerLabel]); known {
		return !alive
	}
	if id := labels[ownerContainerLabel]; id != "" {
		owner, err := engine.ContainerInspect(ctx, id, client.ContainerInspectOptions{})
		if errdefs.IsNotFound(err) || err == nil && owner.Container.State != nil && owner.Container.State.Status == container.StateExited {
			return true
		}
	}
	return idle && time.Since(time.Unix(created, 0)) > abandonedAfter
}
