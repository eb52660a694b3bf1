package container

import (
	"archive/tar"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/mount"
	"github.com/moby/moby/api/types/registry"
	"github.com/moby/moby/client"

	"github.com/surehand-dev/surehand/runner/internal/files"
)

const (
	// hub is the registry of an image that names none, and hubServer the key of its login.
	hub           = "docker.io"
	hubServer     = "https://index." + hub + "/v1/"
	maxLoginBytes = 1 << 20
)

// logins is the file that `docker login` and `podman login` write.
type logins struct {
	Auths   map[string]registry.AuthConfig `json:"auths"`
	Helper  string                         `json:"credsStore"`
	Helpers map[string]string              `json:"credHelpers"`
}

// findLogin returns what this machine has stored for the image's own registry, as the engine takes it, or "".
func findLogin(ctx context.Context, engine *client.Client, image string) string {
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	home := os.Getenv("HOME")
	for _, path := range []string{os.Getenv("REGISTRY_AUTH_FILE"), cmp.Or(os.Getenv("DOCKER_CONFIG"), home+"/.docker") + "/config.json",
		os.Getenv("XDG_RUNTIME_DIR") + "/containers/auth.json", home + "/.config/containers/auth.json"} {
		content, _, _ := files.Head(path, maxLoginBytes) // without a login, the pull says what it needs
		if login := loginIn(ctx, content, image); login != "" {
			return login
		}
	}
	own := ownContainer(ctx, engine)
	dirs, file := runnersFolders(own)
	for _, dir := range dirs {
		if content := readRunnersLogins(ctx, engine, own.Image, dir, file); content != nil {
			return loginIn(ctx, content, image)
		}
	}
	return ""
}

func loginIn(ctx context.Context, content []byte, image string) string {
	var stored logins
	_ = json.Unmarshal(content, &stored) // what cannot be read holds no login
	host, server := registryOf(image), registryOf(image)
	if host == hub {
		server = hubServer
	}
	var login registry.AuthConfig
	for _, key := range slices.Sorted(maps.Keys(stored.Auths)) {
		if covers(key, image) {
			login = stored.Auths[key]
		}
	}
	if pair, err := base64.StdEncoding.DecodeString(login.Auth); err == nil && len(pair) > 0 {
		login.Username, login.Password, _ = strings.Cut(string(pair), ":")
	}
	if helper := cmp.Or(stored.Helpers[server], stored.Helper); helper != "" {
		login = cmp.Or(askHelper(ctx, helper, server), login)
	}
	if login.Password == "" && login.IdentityToken == "" && login.RegistryToken == "" {
		return ""
	}
	login.Auth, login.ServerAddress = "", server
	encoded, _ := json.Marshal(login) // it is all text
	return base64.URLEncoding.EncodeToString(encoded)
}

func registryOf(image string) string {
	host, _, found := strings.Cut(image, "/")
	if !found || !strings.ContainsAny(host, ".:") && host != "localhost" || host == "index."+hub {
		return hub
	}
	return host
}

// covers takes a key that is a host, an address, or, as Podman allows, a host and the start of a path.
func covers(key, image string) bool {
	_, address, isAddress := strings.Cut(key, "://")
	if isAddress || !strings.Contains(key, "/") {
		return registryOf(cmp.Or(address, key)+"/") == registryOf(image) && strings.ContainsAny(key, ".:")
	}
	return strings.HasPrefix(image, key+"/") || strings.HasPrefix(image, key+":")
}

func askHelper(ctx context.Context, helper, server string) registry.AuthConfig {
	var answer struct{ Username, Secret string }
	cmd := exec.CommandContext(ctx, "docker-credential-"+filepath.Base(helper), "get")
	cmd.Stdin = strings.NewReader(server)
	if output, err := cmd.Output(); err != nil || json.Unmarshal(output, &answer) != nil {
		return registry.AuthConfig{}
	}
	if answer.Username == "<token>" {
		return registry.AuthConfig{IdentityToken: answer.Secret}
	}
	return registry.AuthConfig{Username: answer.Username, Password: answer.Secret}
}

// runnersFolders lists where `docker login` in an earlier step may have written. The action's container has a home of its
// own, which the runner keeps somewhere under its user's. Each folder exists, since Podman would make one that did not.
func runnersFolders(own container.InspectResponse) (dirs []string, file string) {
	for _, mounted := range own.Mounts {
		if mounted.Destination != "/github/home" {
			continue
		}
		if dir := os.Getenv("DOCKER_CONFIG"); filepath.IsAbs(dir) {
			return []string{dir}, "config.json"
		}
		for dir := filepath.Dir(mounted.Source); len(dir) > 1; dir = filepath.Dir(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs, ".docker/config.json"
}

// readRunnersLogins mounts dir in a container that never starts, and copies that one file out. It returns nil if there is none.
func readRunnersLogins(ctx context.Context, engine *client.Client, image, dir, file string) []byte {
	const inside = "/logins"
	created, err := engine.ContainerCreate(ctx, client.ContainerCreateOptions{
		Config: &container.Config{Image: image, Entrypoint: []string{inside}, Labels: labels(ctx, engine)},
		HostConfig: &container.HostConfig{NetworkMode: "none",
			Mounts: []mount.Mount{{Type: mount.TypeBind, Source: dir, Target: inside, ReadOnly: true}}},
	})
	if err != nil {
		return nil
	}
	defer func() {
		_, _ = engine.ContainerRemove(context.WithoutCancel(ctx), created.ID, client.ContainerRemoveOptions{RemoveVolumes: true}) // or sweep does
	}()
	copied, err := engine.CopyFromContainer(ctx, created.ID, client.CopyFromContainerOptions{SourcePath: inside + "/" + file})
	if err != nil {
		return nil
	}
	defer copied.Content.Close()
	archive := tar.NewReader(copied.Content)
	if header, err := archive.Next(); err != nil || header.Typeflag != tar.TypeReg {
		return nil
	}
	content, _ := io.ReadAll(io.LimitReader(archive, maxLoginBytes)) // a part does not parse
	return content
}
