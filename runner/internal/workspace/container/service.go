package container

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/system"
	"github.com/moby/moby/client"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/workspace/service"
)

// StartService starts a worker in the named service's image, on c's loopback, and returns the program for it to serve.
// With a worker as its first process, the container goes when this process dies, as the sandbox does.
func (c *Container) StartService(ctx context.Context, services map[string]config.Service, name string, progress func(string)) (*Container, service.Program, error) {
	engine, err := connect(ctx)
	if err != nil {
		return nil, service.Program{}, err
	}
	s, wanted := &Container{engine: engine}, services[name]
	image, err := ensureImage(ctx, engine, Spec{Image: wanted.Image, Progress: progress})
	if err == nil {
		options := workerOptions(ctx, engine, image.ID)
		asService(options, wanted)
		err = c.lendLoopback(ctx, options, slices.Sorted(maps.Keys(services)))
		if err == nil {
			err = s.launchBare(ctx, options)
		}
	}
	if err != nil {
		s.Close()
		return nil, service.Program{}, err
	}
	return s, programOf(wanted, image), nil
}

// asService keeps the image's own user and folder.
func asService(options client.ContainerCreateOptions, wanted config.Service) {
	options.Config.User, options.Config.WorkingDir = "", ""
	for _, name := range slices.Sorted(maps.Keys(wanted.Env)) {
		options.Config.Env = append(options.Config.Env, name+"="+wanted.Env[name])
	}
	// Elasticsearch leaves root by chroot, and Redis by setpriv.
	options.HostConfig.CapAdd = append(options.HostConfig.CapAdd, "SETPCAP", "SYS_CHROOT")
	options.HostConfig.Sysctls = nil
}

// lendLoopback puts a new container in c's network, where names lead to the loopback.
func (c *Container) lendLoopback(ctx context.Context, options client.ContainerCreateOptions, names []string) error {
	version, err := c.engine.ServerVersion(ctx, client.ServerVersionOptions{})
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(version.Components, func(part system.ComponentVersion) bool { return part.Name == "Podman Engine" }) {
		options.HostConfig.NetworkMode = container.NetworkMode("container:" + c.id) // which shares /etc/hosts too
		return nil
	}
	// Podman would refuse to remove c before a container that names it, and after a kill nobody asks again.
	own, err := c.engine.ContainerInspect(ctx, c.id, client.ContainerInspectOptions{})
	if err != nil {
		return err
	}
	if own.Container.State == nil || own.Container.State.Pid == 0 {
		return errors.New("the sandbox has stopped")
	}
	options.HostConfig.NetworkMode = container.NetworkMode(fmt.Sprintf("ns:/proc/%d/ns/net", own.Container.State.Pid))
	options.Config.Hostname = own.Container.Config.Hostname
	for _, name := range append(names, options.Config.Hostname) {
		options.HostConfig.ExtraHosts = append(options.HostConfig.ExtraHosts, name+":127.0.0.1")
	}
	return nil
}

// programOf fills in from the image what the config leaves open.
func programOf(wanted config.Service, image client.ImageInspectResult) (program service.Program) {
	var health []string
	program.Args = wanted.Command
	if port := wanted.Listens(); port != 0 {
		program.Ports = []int{port}
	}
	if given := image.Config; given != nil {
		if len(program.Args) == 0 {
			program.Args = given.Cmd
		}
		program.Args = slices.Concat(given.Entrypoint, program.Args)
		if given.Healthcheck != nil {
			health = given.Healthcheck.Test
		}
		for _, exposed := range slices.Sorted(maps.Keys(given.ExposedPorts)) {
			if port, err := strconv.Atoi(strings.TrimSuffix(exposed, "/tcp")); err == nil && wanted.Listens() == 0 && wanted.Health == "" {
				program.Ports = append(program.Ports, port)
			}
		}
	}
	switch {
	case wanted.Health != "":
		program.Health = []string{"/bin/sh", "-c", wanted.Health}
	case len(health) > 1 && health[0] == "CMD-SHELL":
		program.Health = []string{"/bin/sh", "-c", health[1]}
	case len(health) > 1 && health[0] == "CMD":
		program.Health = health[1:]
	}
	return program
}
