//go:build containers

package container

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/moby/moby/client"
)

// newRegistry serves one tiny image, unless refuse has answered.
func newRegistry(t *testing.T, refuse func(http.ResponseWriter, *http.Request) bool) (image string) {
	server := httptest.NewServer(oneImage(t, refuse))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String() + "/app:1"
}

func oneImage(t *testing.T, refuse func(http.ResponseWriter, *http.Request) bool) http.HandlerFunc {
	var layer bytes.Buffer
	files := archive{tar.NewWriter(&layer)}
	must(t, files.addBytes("id", []byte(rand.Text())))
	must(t, files.tar.Close())
	content := map[string][]byte{}
	add := func(data []byte) string {
		digest := fmt.Sprintf("sha256:%x", sha256.Sum256(data))
		content[digest] = data
		return digest
	}
	config := fmt.Appendf(nil, `{"architecture": %q, "os": "linux", "rootfs": {"type": "layers", "diff_ids": [%q]}}`, runtime.GOARCH, add(layer.Bytes()))
	const kind = "application/vnd.oci.image.manifest.v1+json"
	content["1"] = fmt.Appendf(nil, `{"schemaVersion": 2, "mediaType": %q, "config": {"mediaType": "application/vnd.oci.image.config.v1+json", "size": %d, "digest": %q},
		"layers": [{"mediaType": "application/vnd.oci.image.layer.v1.tar", "size": %d, "digest": %q}]}`, kind, len(config), add(config), layer.Len(), add(layer.Bytes()))
	add(content["1"])
	return func(w http.ResponseWriter, r *http.Request) {
		if !refuse(w, r) {
			w.Header().Set("Content-Type", kind)
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content[path.Base(r.URL.Path)]))
		}
	}
}

func registryError(w http.ResponseWriter, status int, code string) bool {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Retry-After", "0")
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"errors": [{"code": %q, "message": "no"}]}`, code)
	return true
}

func needsLogin(w http.ResponseWriter, r *http.Request) bool {
	w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
	_, password, _ := r.BasicAuth()
	return password != "hunter2" && registryError(w, http.StatusUnauthorized, "UNAUTHORIZED")
}

func logIn(t *testing.T, home, image string) {
	must(t, os.MkdirAll(home+"/.docker", 0o700))
	must(t, os.WriteFile(home+"/.docker/config.json",
		fmt.Appendf(nil, `{"auths": {%q: {"auth": %q}}}`, registryOf(image), base64.StdEncoding.EncodeToString([]byte("me:hunter2"))), 0o600))
}

func fetchImage(spec Spec) error {
	engine, err := connect(context.Background())
	if err != nil {
		return err
	}
	defer engine.Close()
	_, err = ensureImage(context.Background(), engine, spec)
	return err
}

func TestAPullIsTriedAgainWithinABound(t *testing.T) {
	defer func(waits []time.Duration) { pullWaits = waits }(pullWaits)
	pullWaits = []time.Duration{0}
	var steps atomic.Int32
	count := func(string) { steps.Add(1) }
	failsOnce := newRegistry(t, func(w http.ResponseWriter, _ *http.Request) bool {
		return steps.Load() < 2 && registryError(w, http.StatusServiceUnavailable, "UNAVAILABLE")
	})
	must(t, fetchImage(Spec{Image: failsOnce, Progress: count}))
	limited := newRegistry(t, func(w http.ResponseWriter, r *http.Request) bool {
		return r.URL.Path != "/v2/" && registryError(w, http.StatusTooManyRequests, "TOOMANYREQUESTS")
	})
	wantError(t, fetchImage(Spec{Image: limited, Progress: count}), "rate limit", "docker login")
	if steps.Load() != 4 {
		t.Errorf("%d tries, want two of each", steps.Load())
	}
}

func TestAPullUsesTheMachinesLogin(t *testing.T) {
	image, home := newRegistry(t, needsLogin), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("DOCKER_CONFIG", "")
	wantError(t, fetchImage(Spec{Image: image}), "if it is private", "docker login")
	logIn(t, home, image)
	must(t, fetchImage(Spec{Image: image}))
}

// inAction runs this binary as a runner starts a container action, whose own user's home is home.
func inAction(t *testing.T, home, name string, args ...string) *exec.Cmd {
	own := filepath.Join(home, "work/_temp/_github_home")
	must(t, os.MkdirAll(own, 0o755))
	return exec.Command(os.Getenv("ENGINE"), append([]string{"run", "--rm", "--name", name, "--network=none", "--env", "HOME=/github/home", "--volume", own + ":/github/home",
		"--volume", strings.TrimPrefix(os.Getenv("DOCKER_HOST"), "unix://") + ":/var/run/docker.sock", "--volume", os.Args[0] + ":/test:ro",
		os.Getenv("SUREHAND_TEST_IMAGE"), "/test"}, args...)...)
}

func TestAPullInTheActionUsesTheRunnersLogin(t *testing.T) {
	image, home := newRegistry(t, needsLogin), t.TempDir()
	logIn(t, home, image)
	if output, err := inAction(t, home, rand.Text(), "pull", image).CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, output)
	}
}

func playReader(dir, path string) {
	engine, err := connect(context.Background())
	if err != nil {
		panic(err)
	}
	fmt.Printf("%s", findRunner(context.Background(), engine).read(context.Background(), dir, path))
}

func TestTheActionReadsAFolderOfTheRunner(t *testing.T) {
	home := t.TempDir()
	shell(t, home, "mkdir -p share/added/team; printf one >share/added/a.crt; printf two >share/added/team/b.crt; printf other >share/c")
	for path, want := range map[string]string{"share/added": "one two", "pki/none": ""} {
		output, err := inAction(t, home, rand.Text(), "read", home, path).CombinedOutput()
		if got := strings.Join(strings.Fields(string(output)), " "); err != nil || got != want {
			t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
		}
	}
}

// playStarter stands where a supervisor does while it copies the checkout in.
func playStarter(image string) {
	engine, err := connect(context.Background())
	if err != nil {
		panic(err)
	}
	fmt.Println(create(context.Background(), engine, image, ""))
	time.Sleep(time.Hour)
}

func TestAStartRemovesOnlyTheContainersOfDeadOwners(t *testing.T) {
	name, image := rand.Text(), os.Getenv("SUREHAND_TEST_IMAGE")
	owners := []*exec.Cmd{exec.Command(os.Args[0], "starter", image), inAction(t, t.TempDir(), name, "starter", image)}
	ids := make([]string, len(owners))
	for i, owner := range owners {
		out, err := owner.StdoutPipe()
		must(t, err)
		must(t, owner.Start())
		_, err = fmt.Fscan(out, &ids[i])
		must(t, err)
	}
	live := started(t, checkout(t))
	if left := existing(t, ids...); len(left) != len(ids) {
		t.Errorf("of the containers of living owners, only %q are left", left)
	}
	must(t, owners[0].Process.Kill())
	_, err := live.engine.ContainerKill(t.Context(), name, client.ContainerKillOptions{})
	must(t, err)
	for _, owner := range owners {
		_ = owner.Wait()
	}
	started(t, checkout(t))
	if left := existing(t, append(ids, live.id)...); len(left) != 1 || left[0] != live.id {
		t.Errorf("left are %q, want %s alone", left, live.id)
	}
}
