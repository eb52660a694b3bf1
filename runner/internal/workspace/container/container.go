// Package container runs Surehand's worker in a sibling container that has no mounts, no network and no secrets.
package container

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/client"
)

// Workspace is where the container has its copy of Spec.Source.
const Workspace = "/workspace"

// WorkerPath is where the container has this program.
const WorkerPath = "/.surehand/surehand"

const (
	removeTimeout = time.Second
	maxStderr     = 8 << 10
)

// Spec describes the container to start.
type Spec struct {
	Image string
	// Source is a folder with .git, and maybe working files.
	Source string
	// Snapshot, if set, takes the place of both.
	Snapshot *Snapshot
	// Progress, if set, is told of slow steps.
	Progress func(string)
}

func (s Spec) tell(step string) {
	if s.Progress != nil {
		s.Progress(step)
	}
}

// Container is a running worker.
type Container struct {
	Streams
	// Volumes are the paths at which the image asks for one.
	Volumes []string
	// Authorities are the certificates, in PEM, that were added to the runner around the action.
	Authorities []byte

	engine *client.Client
	id     string

	closeOnce sync.Once
	closeErr  error
}

// Start runs this executable's worker command in a new container, on the engine at DOCKER_HOST or the default socket.
// ctx bounds only the start: the container lives until Close, or until this process dies.
func Start(ctx context.Context, spec Spec) (*Container, error) {
	worker, err := ownExecutable()
	if err != nil {
		return nil, err
	}
	return start(ctx, spec, worker)
}

func start(ctx context.Context, spec Spec, worker executable) (*Container, error) {
	engine, err := connect(ctx)
	if err != nil {
		return nil, err
	}
	c := &Container{engine: engine}
	sweep(ctx, engine)
	if machine := findRunner(ctx, engine); machine != nil {
		c.Authorities = machine.authorities(ctx)
	}
	if err := c.launch(ctx, spec, worker); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Container) launch(ctx context.Context, spec Spec, worker executable) error {
	if spec.Snapshot != nil {
		return c.launchFrom(ctx, spec.Snapshot, worker)
	}
	image, err := ensureImage(ctx, c.engine, spec)
	if err != nil {
		return err
	}
	if err := worker.checkPlatform(spec.Image, image.Os, image.Architecture); err != nil {
		return err
	}
	if image.Config != nil {
		c.Volumes = slices.Collect(maps.Keys(image.Config.Volumes))
	}
	c.id, err = create(ctx, c.engine, image.ID, "")
	if err != nil {
		return fmt.Errorf("cannot create a container from %q: %w", spec.Image, err)
	}
	if worker.loader != "" {
		_, err := c.engine.ContainerStatPath(ctx, c.id, client.ContainerStatPathOptions{Path: worker.loader})
		if errdefs.IsNotFound(err) {
			return fmt.Errorf("the image %q has no %s; %s", spec.Image, worker.loader, linkAdvice)
		}
	}
	if err := c.copyIn(ctx, worker.path, spec.Source); err != nil {
		return fmt.Errorf("cannot copy %s into the sandbox: %w", spec.Source, err)
	}
	return c.run(ctx, worker, strconv.Quote(spec.Image))
}

func (c *Container) run(ctx context.Context, worker executable, origin string) error {
	if err := c.attach(ctx, worker); err != nil {
		return fmt.Errorf("cannot attach to the sandbox: %w", err)
	}
	if _, err := c.engine.ContainerStart(ctx, c.id, client.ContainerStartOptions{}); err != nil {
		return fmt.Errorf("cannot start a container from %s: %w", origin, err)
	}
	return nil
}

func (c *Container) copyIn(ctx context.Context, worker, source string) error {
	r, w := io.Pipe()
	packed := make(chan error, 1)
	go func() {
		err := writeArchive(w, worker, source)
		packed <- err
		w.CloseWithError(err)
	}()
	_, err := c.engine.CopyToContainer(ctx, c.id, client.CopyToContainerOptions{DestinationPath: "/", Content: r})
	r.Close()
	if packErr := <-packed; packErr != nil && !errors.Is(packErr, io.ErrClosedPipe) {
		return packErr
	}
	return err
}

func (c *Container) attach(ctx context.Context, worker executable) error {
	// ContainerAttach cannot send an empty detachKeys, without which Podman takes Ctrl-P, Ctrl-Q in the data for a
	// request to hang up.
	path := "/containers/" + c.id + "/attach?stream=1&stdin=1&stdout=1&stderr=1&detachKeys="
	stream, err := c.engine.DialHijack(ctx, path, "tcp", nil)
	if err != nil {
		return err
	}
	c.follow(stream, stream, func() {
		// The loader's complaints begin with the program's path.
		if worker.loader != "" && strings.HasPrefix(c.Stderr(), WorkerPath+": ") {
			fmt.Fprintln(&c.stderr, linkAdvice)
		}
	})
	return nil
}

// Close kills and removes the container. It waits at most a second; the engine finishes a slower removal by itself.
func (c *Container) Close() error {
	c.closeOnce.Do(func() {
		defer c.engine.Close()
		if c.stream != nil {
			c.stdout.Close()
			defer c.stream.Close()
		}
		if c.id == "" {
			return
		}
		ctx, cancel := context.WithTimeout(context.Background(), removeTimeout)
		defer cancel()
		_, err := c.engine.ContainerRemove(ctx, c.id, client.ContainerRemoveOptions{Force: true, RemoveVolumes: true})
		// A worker that has exited is gone already, or is being removed.
		if err != nil && ctx.Err() == nil && !errdefs.IsNotFound(err) && !errdefs.IsConflict(err) {
			c.closeErr = fmt.Errorf("cannot remove the container %.12s: %w", c.id, err)
		}
	})
	return c.closeErr
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-maxStderr):]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.ToValidUTF8(string(t.kept), "\uFFFD")
}
