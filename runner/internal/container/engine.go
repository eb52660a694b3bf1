package container

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"
)

const (
	// label marks our containers: `docker ps --all --filter label=surehand.sandbox` lists them.
	label         = "surehand.sandbox"
	maxProcesses  = 4096
	engineTimeout = 30 * time.Second
)

func connect(ctx context.Context) (*client.Client, error) {
	const advice = "start Docker or Podman, point DOCKER_HOST at its socket, or run without a sandbox with --image host"
	engine, err := client.New(client.FromEnv)
	if err != nil {
		return nil, fmt.Errorf("the container engine's settings are unusable (%w); %s", err, advice)
	}
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	if _, err := engine.Ping(ctx, client.PingOptions{NegotiateAPIVersion: true}); err != nil {
		engine.Close()
		return nil, fmt.Errorf("no container engine answers (%w); %s", err, advice)
	}
	return engine, nil
}

func ensureImage(ctx context.Context, engine *client.Client, spec Spec) (client.ImageInspectResult, error) {
	image, err := engine.ImageInspect(ctx, spec.Image)
	if errdefs.IsNotFound(err) {
		if spec.Progress != nil {
			spec.Progress("Pulling " + spec.Image)
		}
		if err := pull(ctx, engine, spec.Image); err != nil {
			return image, fmt.Errorf("cannot pull the image %q (%w); check its name, and if it is private, "+
				"fetch it with `docker pull` beforehand", spec.Image, err)
		}
		image, err = engine.ImageInspect(ctx, spec.Image)
	}
	if err != nil {
		return image, fmt.Errorf("cannot use the image %q (%w); check its name", spec.Image, err)
	}
	return image, nil
}

func pull(ctx context.Context, engine *client.Client, image string) error {
	progress, err := engine.ImagePull(ctx, image, client.ImagePullOptions{})
	if err != nil {
		return err
	}
	defer progress.Close()
	// A pull that fails midway says so only in its stream of messages.
	for message, err := range progress.JSONMessages(ctx) {
		if err != nil {
			return err
		}
		if message.Error != nil {
			return message.Error
		}
	}
	return nil
}

func create(ctx context.Context, engine *client.Client, image string) (id string, err error) {
	// Giving up midway would leave a container whose id nobody knows.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), engineTimeout)
	defer cancel()
	created, err := engine.ContainerCreate(ctx, client.ContainerCreateOptions{
		Config: &container.Config{
			Image:       image,
			Entrypoint:  []string{WorkerPath},
			Cmd:         []string{"worker"},
			WorkingDir:  Workspace,
			User:        "0:0",
			Env:         blankProxyVariables(),
			Labels:      map[string]string{label: "true"},
			Healthcheck: &container.HealthConfig{Test: []string{"NONE"}},
			StopSignal:  "SIGKILL",
			// With StdinOnce and AutoRemove, our death ends the worker's stdin, then the worker, then the container.
			OpenStdin: true, StdinOnce: true,
			AttachStdin: true, AttachStdout: true, AttachStderr: true,
		},
		HostConfig: confinement(),
	})
	return created.ID, err
}

func confinement() *container.HostConfig {
	return &container.HostConfig{
		AutoRemove:  true,
		Init:        new(false), // the worker must be PID 1, which no command inside can kill
		NetworkMode: "none",
		CapDrop:     []string{"ALL"},
		// Package managers set owners and switch users; KILL lets the worker stop what they leave behind.
		CapAdd:      []string{"CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "SETGID", "SETUID"},
		SecurityOpt: []string{"no-new-privileges"},
		LogConfig:   container.LogConfig{Type: "none"},
		Resources: container.Resources{
			PidsLimit: new(int64(maxProcesses)),
			Ulimits: []*container.Ulimit{
				{Name: "nofile", Soft: 1024, Hard: 20000},
				{Name: "nproc", Soft: maxProcesses, Hard: maxProcesses},
			},
		},
	}
}

// blankProxyVariables stops Podman from passing on its own, which can hold passwords.
func blankProxyVariables() []string {
	var env []string
	for _, name := range []string{"http_proxy", "https_proxy", "ftp_proxy", "all_proxy", "no_proxy"} {
		env = append(env, name+"=", strings.ToUpper(name)+"=")
	}
	return env
}
