//go:build ci && containers

package runner_test

import (
	"archive/zip"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

func servePublicly(t *testing.T, address string, handler http.HandlerFunc) string {
	listener, err := net.Listen("tcp", address+":0")
	must(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
	server.Start()
	t.Cleanup(server.Close)
	return server.URL
}

// newGoMirror has every module at v0.1.0, and keeps their files on a second host.
func newGoMirror(t *testing.T) (address string) {
	storage := servePublicly(t, "203.0.113.5", func(w http.ResponseWriter, r *http.Request) {
		module := r.URL.Path[1:]
		archive := zip.NewWriter(w)
		defer archive.Close()
		file, _ := archive.Create(module + "@v0.1.0/lib.go")
		fmt.Fprintf(file, "package %s\n\nconst Answer = 42\n", path.Base(module))
	})
	return servePublicly(t, "203.0.113.4", func(w http.ResponseWriter, r *http.Request) {
		switch module, file, _ := strings.Cut(r.URL.Path[1:], "/@v/"); {
		case !strings.Contains(module, "/"):
			http.NotFound(w, r)
		case file == "v0.1.0.info":
			fmt.Fprint(w, `{"Version": "v0.1.0"}`)
		case file == "v0.1.0.mod":
			fmt.Fprintln(w, "module", module)
		case file == "v0.1.0.zip":
			http.Redirect(w, r, storage+"/"+module, http.StatusFound)
		default:
			http.NotFound(w, r)
		}
	})
}

func newGoWorld(t *testing.T, setup string) (w *world, image string) {
	w, image = newSandboxWorldFrom(t, os.Getenv("SUREHAND_TEST_GO_IMAGE"), "", tree{"go.mod": "module example.com/app\n\ngo 1.26\n",
		config.Path: fmt.Sprintf("setup: %s\nenv: {GOPROXY: %q, GOSUMDB: 'off'}\n", setup, newGoMirror(t))})
	w.play(bash("go get example.com/answers@v0.1.0"))
	return w, image
}

const hasTheDependency = `grep 42 "$(go list -f '{{.Dir}}' example.com/answers)/lib.go"`

func TestSandboxLetsTheAgentAddAFirstDependency(t *testing.T) {
	w, image := newGoWorld(t, "[go mod download]")
	run := w.run(0, "--image", image, "--accept", hasTheDependency).expect(result.Pass, result.Clean, "go.mod", "go.sum")
	equal(t, "the refused hosts", len(run.RefusedHosts), 0)
}

func TestSandboxWithNoSetupOpensNoRegistry(t *testing.T) {
	w, image := newGoWorld(t, "[]")
	run := w.run(0, "--image", image).expect(result.NotChecked, result.Clean)
	equal(t, "the refused hosts", len(run.RefusedHosts), 1)
}
