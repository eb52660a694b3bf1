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

// sweep removes the containers of dead owners. One that has started goes by itself with its owner, but one that was
// still being filled does not. What cannot be removed now is left to the next start.
func sweep(ctx context.Context, engine *client.Client) {
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	list, _ := engine.ContainerList(ctx, client.ContainerListOptions{All: true, Filters: client.Filters{}.Add("label", label)})
	for _, item := range list.Items {
		if abandoned(ctx, engine, item) {
			_, _ = engine.ContainerRemove(ctx, item.ID, client.ContainerRemoveOptions{Force: true, RemoveVolumes: true})
		}
	}
}

func abandoned(ctx context.Context, engine *client.Client, item container.Summary) bool {
	if alive, known := process.Lives(item.Labels[ownerLabel]); known {
		return !alive
	}
	if id := item.Labels[ownerContainerLabel]; id != "" {
		owner, err := engine.ContainerInspect(ctx, id, client.ContainerInspectOptions{})
		if errdefs.IsNotFound(err) || err == nil && owner.Container.State != nil && owner.Container.State.Status == container.StateExited {
			return true
		}
	}
	// Podman has more words than Docker for a container that has not started.
	unstarted := item.State == container.StateCreated || item.State == "configured"
	return unstarted && time.Since(time.Unix(item.Created, 0)) > abandonedAfter
}
