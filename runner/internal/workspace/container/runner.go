package container

import (
	"archive/tar"
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/mount"
	"github.com/moby/moby/client"
)

const maxRunnerBytes = 1 << 20

// runner is the machine around the action's container, whose registry login and certificate authorities the action
// sees only through the engine.
type runner struct {
	engine *client.Client
	// image is the action's own, and actionHome the machine's path of its home.
	image, actionHome string
}

// findRunner returns nil unless this process is a container action.
func findRunner(ctx context.Context, engine *client.Client) *runner {
	own := ownContainer(ctx, engine)
	for _, mounted := range own.Mounts {
		if mounted.Destination == "/github/home" {
			return &runner{engine, own.Image, mounted.Source}
		}
	}
	return nil
}

// logins returns what `docker login` wrote in an earlier step. The action's home lies somewhere under that user's.
func (r *runner) logins(ctx context.Context) []byte {
	if dir := os.Getenv("DOCKER_CONFIG"); filepath.IsAbs(dir) {
		return r.read(ctx, dir, "config.json")
	}
	for dir := filepath.Dir(r.actionHome); len(dir) > 1; dir = filepath.Dir(dir) {
		if content := r.read(ctx, dir, ".docker/config.json"); content != nil {
			return content
		}
	}
	return nil
}

// authorities returns the certificates that were added to the system's, on Debian or Fedora and their kin.
func (r *runner) authorities(ctx context.Context) []byte {
	return append(r.read(ctx, "/usr/local", "share/ca-certificates"), r.read(ctx, "/etc", "pki/ca-trust/source/anchors")...)
}

// read joins the files at or under path in dir, which it mounts in a container that never starts. It returns nil if there
// are none. dir must exist, or Podman makes it.
func (r *runner) read(ctx context.Context, dir, path string) (content []byte) {
	const inside = "/runner"
	created, err := r.engine.ContainerCreate(ctx, client.ContainerCreateOptions{
		Config:     &container.Config{Image: r.image, Entrypoint: []string{inside}, Labels: labels(ctx, r.engine)},
		HostConfig: &container.HostConfig{NetworkMode: "none", Mounts: []mount.Mount{{Type: mount.TypeBind, Source: dir, Target: inside, ReadOnly: true}}},
	})
	if err != nil {
		return nil
	}
	defer func() {
		_, _ = r.engine.ContainerRemove(context.WithoutCancel(ctx), created.ID, client.ContainerRemoveOptions{RemoveVolumes: true}) // or sweep does
	}()
	copied, err := r.engine.CopyFromContainer(ctx, created.ID, client.CopyFromContainerOptions{SourcePath: inside + "/" + path})
	if err != nil {
		return nil
	}
	defer copied.Content.Close()
	for files := tar.NewReader(io.LimitReader(copied.Content, maxRunnerBytes)); ; {
		if _, err := files.Next(); err != nil {
			return content
		}
		file, _ := io.ReadAll(files) // a part does not parse
		content = append(append(content, file...), '\n')
	}
}
