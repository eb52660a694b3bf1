//go:build ci && containers

package runner_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/result"
)

func TestRuntimeInASandbox(t *testing.T) {
	forEachRuntime(t, func(t *testing.T, d dialect) {
		w, image := newSandboxWorldFrom(t, os.Getenv("SUREHAND_TEST_AGENTS_IMAGE"), "", nil)
		outside := newSite(t, "203.0.113.1", "a page")
		// The pattern does not match itself.
		d.host(w, d.bash(`echo "keys: $(cat /proc/[0-9]*/environ $(find /.surehand/guest -type f) 2>/dev/null | grep -ac 'the-real-ke[y]')"`),
			d.bash("curl -sS http://"+outside.host), d.write("/workspace/answer", "42\n"))
		ran := w.run(0, "--image", image, "--accept", "grep -q 42 answer").expect(result.Pass, result.Clean, "answer")
		contains(t, w.lastRequest(), "keys: 0")
		equal(t, "visits to a host that is not listed", outside.visits.Load(), 0)
		contains(t, fmt.Sprint(ran.RefusedHosts), outside.host)
		equal(t, "the answer", w.read("answer"), "42\n")
	})
}

// newPackageServer serves the real tarballs of Claude Code, as npm expects them.
func newPackageServer(t *testing.T) *httptest.Server {
	listener, err := net.Listen("tcp", "203.0.113.1:0")
	must(t, err)
	mux := http.NewServeMux()
	mux.Handle("/tarballs/", http.StripPrefix("/tarballs/", http.FileServer(http.Dir(os.Getenv("AGENT_TARBALLS")))))
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		prefix := strings.ReplaceAll(strings.TrimPrefix(r.URL.Path, "/@"), "/", "-") + "-"
		found, _ := filepath.Glob(filepath.Join(os.Getenv("AGENT_TARBALLS"), prefix+"[0-9]*.tgz"))
		if len(found) != 1 {
			http.NotFound(w, r)
			return
		}
		name := filepath.Base(found[0])
		manifest, _ := exec.Command("tar", "--occurrence", "-xzOf", found[0], "package/package.json").Output()
		fmt.Fprintf(w, `{"name": %q, "versions": {%q: {"dist": {"tarball": "http://%s/tarballs/%s"}, %s}}`, r.URL.Path[1:],
			strings.TrimSuffix(strings.TrimPrefix(name, prefix), ".tgz"), r.Host, name, strings.TrimPrefix(string(manifest), "{"))
	})
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: mux}}
	server.Start()
	t.Cleanup(server.Close)
	return server
}

func TestRuntimeIsInstalledInASandboxThatLacksIt(t *testing.T) {
	packages := newPackageServer(t)
	w, image := newSandboxWorldFrom(t, os.Getenv("SUREHAND_TEST_NODE_IMAGE"), "ENV npm_config_registry="+packages.URL,
		tree{".npmrc": "registry=http://203.0.113.1:1\n"})
	claudeCode.host(w, claudeCode.bash("curl -sS "+packages.URL+"; echo 42 > answer"))
	ran := w.run(0, "--image", image, "--accept", "grep -q 42 answer").expect(result.Pass, result.Clean, "answer")
	contains(t, ran.stderr.String(), "Installing @anthropic-ai/claude-code@")
	lacks(t, fmt.Sprint(ran.Notes), "version")
	lacks(t, w.lastRequest(), "404 page not found") // the agent gains no host by the installation
}

func TestRuntimesNpmDoesNotReachTheCheck(t *testing.T) {
	packages := newPackageServer(t)
	// This apt-get only brings back the npm that was hidden.
	w, image := newSandboxWorldFrom(t, os.Getenv("SUREHAND_TEST_NODE_IMAGE"), "ENV npm_config_registry="+packages.URL+`
RUN npm=$(command -v npm) && mv $npm $npm.hidden && echo "ln -sf $npm.hidden $npm" >/usr/local/bin/apt-get && chmod +x /usr/local/bin/apt-get`,
		tree{".github/surehand.yml": "setup: touch /opt/made\n"})
	claudeCode.host(w, claudeCode.bash("command -v npm > answer"))
	w.run(0, "--image", image, "--accept", "test -s answer && ! command -v npm").expect(result.Pass, result.Clean, "answer")
}
