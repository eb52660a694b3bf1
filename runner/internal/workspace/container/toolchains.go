package container

import (
	"archive/tar"
	"context"
	"fmt"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"

	"github.com/surehand-dev/surehand/runner/internal/workspace/toolchain"
)

// StartJoining starts a worker with no workspace in spec's image, with the toolchains' variables too.
func StartJoining(ctx context.Context, spec Spec, toolchains []string) (*Container, error) {
	engine, err := connect(ctx)
	if err != nil {
		return nil, err
	}
	c := &Container{engine: engine}
	if err := c.launchJoining(ctx, spec, toolchains); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Container) launchJoining(ctx context.Context, spec Spec, toolchains []string) error {
	worker, err := ownExecutable()
	if err != nil {
		return err
	}
	var variables []string
	for i, name := range append([]string{spec.Image}, toolchains...) {
		image, err := ensureImage(ctx, c.engine, Spec{Image: name, Progress: spec.Progress})
		if err == nil {
			err = worker.checkPlatform(name, image.Os, image.Architecture)
		}
		switch {
		case err != nil:
			return err
		case image.Config == nil:
		case i == 0:
			variables = image.Config.Env
		default:
			variables = toolchain.Variables(variables, image.Config.Env)
		}
	}
	options := workerOptions(ctx, c.engine, spec.Image)
	options.Config.Env = append(variables, options.Config.Env...)
	if err := c.launchBare(ctx, options); err != nil {
		return fmt.Errorf("the image %q: %w", spec.Image, err)
	}
	return nil
}

// Stage copies an image's toolchain into c, by way of a container that never starts.
func (c *Container) Stage(ctx context.Context, image string) error {
	id, err := createWith(ctx, c.engine, client.ContainerCreateOptions{
		Config:     &container.Config{Image: image, Entrypoint: []string{WorkerPath}, Labels: labels(ctx, c.engine)},
		HostConfig: &container.HostConfig{NetworkMode: "none"},
	})
	if err != nil {
		return err
	}
	defer func() {
		_, _ = c.engine.ContainerRemove(context.WithoutCancel(ctx), id, client.ContainerRemoveOptions{RemoveVolumes: true}) // or sweep does
	}()
	all, err := c.engine.ContainerExport(ctx, id, client.ContainerExportOptions{})
	if err != nil {
		return err
	}
	defer all.Close()
	return c.unpack(ctx, func(to *tar.Writer) error { return toolchain.Pick(all, to) })
}
