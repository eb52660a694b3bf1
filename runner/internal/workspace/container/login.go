package container

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"iter"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moby/moby/api/types/registry"
	"github.com/moby/moby/client"

	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

const (
	// hub is the registry of an image that names none, and hubServer the key of its login.
	hub           = "docker.io"
	hubServer     = "https://index." + hub + "/v1/"
	maxLoginBytes = 1 << 20
	// sharedUser is logged in to the hub on GitHub's own runners, and has no private images.
	sharedUser = "githubactions"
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
	for content := range loginFiles(ctx, engine) {
		if login := loginIn(ctx, content, image); login != "" {
			return login
		}
	}
	return ""
}

// HasLogin reports whether this machine has stored a login for any registry. Without an engine, no image is pulled.
func HasLogin(ctx context.Context) bool {
	engine, err := connect(ctx)
	if err != nil {
		return false
	}
	defer engine.Close()
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	for content := range loginFiles(ctx, engine) {
		if holdsLogin(content) {
			return true
		}
	}
	return ctx.Err() != nil // a pull may yet find one
}

func holdsLogin(content []byte) bool {
	var stored logins
	_ = json.Unmarshal(content, &stored) // what cannot be read has no login
	if pair, _ := base64.StdEncoding.DecodeString(stored.Auths[hubServer].Auth); strings.HasPrefix(string(pair), sharedUser+":") {
		delete(stored.Auths, hubServer)
	}
	return len(stored.Auths)+len(stored.Helpers) > 0
}

// loginFiles gives the content of each, in the order in which they count. One that is missing is empty.
func loginFiles(ctx context.Context, engine *client.Client) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		home := os.Getenv("HOME")
		for _, path := range []string{os.Getenv("REGISTRY_AUTH_FILE"), cmp.Or(os.Getenv("DOCKER_CONFIG"), home+"/.docker") + "/config.json",
			os.Getenv("XDG_RUNTIME_DIR") + "/containers/auth.json", home + "/.config/containers/auth.json"} {
			content, _, _ := files.Head(path, maxLoginBytes) // without a login, the pull says what it needs
			if !yield(content) {
				return
			}
		}
		if machine := findRunner(ctx, engine); machine != nil {
			yield(machine.logins(ctx))
		}
	}
}

func loginIn(ctx context.Context, content []byte, image string) string {
	var stored logins
	_ = json.Unmarshal(content, &stored) // what cannot be read has no login
	host := registryOf(image)
	server := serverOf(host)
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
	return encodeLogin(login, host)
}

// serverOf is the key of a registry's login.
func serverOf(host string) string {
	if host == hub {
		return hubServer
	}
	return host
}

func encodeLogin(login registry.AuthConfig, host string) string {
	login.Auth, login.ServerAddress = "", serverOf(host)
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
