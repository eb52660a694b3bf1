//go:build ci

package netgate_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/workspace"
	"github.com/surehand-dev/surehand/runner/internal/workspace/netgate"
	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
	"github.com/surehand-dev/surehand/runner/internal/workspace/worker"
)

func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != "worker" {
		m.Run()
	} else if err := worker.Serve(struct {
		io.Reader
		io.WriteCloser
	}{os.Stdin, os.Stdout}); err != nil {
		panic(err)
	}
}

// Each client's read ends by printing 42. Its write, if it has one, must show the gate's reason and be reported as refused.
var clients = map[string]struct{ read, write, refused string }{
	"go": {read: `GOPROXY=https://example.com/go GOSUMDB=off GOMODCACHE=/tmp/mod GOFLAGS=-modcacherw go mod download example.com/answer@v1.0.0
		cat /tmp/mod/example.com/answer@v1.0.0/answer`},
	"npm": {`printf 'registry=https://example.com/npm/\n//example.com/npm/:_authToken=own\nupdate-notifier=false\n' >.npmrc
		echo '{"name": "app", "version": "1.0.0"}' >package.json; npm install @team/answer; cat node_modules/@team/answer/answer`,
		"npm publish", "(PUT)"},
	"pip": {read: `pip install --disable-pip-version-check --no-compile --index-url https://me:own@example.com/python --target lib answer; cat lib/answer.py`},
	"uv": {`uv pip install --index-url https://example.com/python --target lib answer; cat lib/answer.py`,
		`curl -sSO https://example.com/python/answer-1.0-py3-none-any.whl; uv publish --publish-url https://example.com/python/ --token own ./*.whl`, "(POST)"},
	"cargo": {read: `printf '[package]\nname = "app"\n[lib]\npath = "lib.rs"\n[dependencies]\nanswer = {version = "1", registry = "own"}\n' >Cargo.toml
		CARGO_HOME=/tmp/cargo CARGO_REGISTRIES_OWN_INDEX=sparse+https://example.com/cargo/ cargo fetch; cat /tmp/cargo/registry/src/*/answer-1.0.0/src/lib.rs`},
	"Maven": {read: `echo '<project><modelVersion>4.0.0</modelVersion><artifactId>app</artifactId>
		<parent><groupId>com.example</groupId><artifactId>answer</artifactId><version>1</version></parent>
		<repositories><repository><id>central</id><url>https://example.com/maven</url></repository></repositories></project>' >pom.xml
		MAVEN_OPTS+=" -XX:TieredStopAtLevel=1" mvn --batch-mode --quiet --strict-checksums -Dmaven.repo.local=/tmp/m2 validate; grep -o 42 /tmp/m2/com/example/answer/1/*.pom`},
	"git": {`git -c protocol.version=0 clone -q https://example.com/answer.git old; git clone -q --depth 1 https://example.com/answer.git shallow
		git -c protocol.version=2 clone -q --filter blob:none https://me:own@example.com/answer.git new; cmp {old,shallow}/answer; cat new/answer`,
		"git -C new push origin main:other", "a git push"},
	"curl": {`curl -fsS -u me:own --http1.1 https://example.com/answer; curl -fsS --http2 -b a=own https://example.com/answer`,
		"head -c 20M /dev/zero | curl -sS --http1.1 -H Expect: --data-binary @- https://example.com/", "(POST)"},
	"curl without the proxy": {`curl -fsS --noproxy '*' -u me:own https://example.com/answer`,
		`curl -sS --noproxy '*' -H 'Host: docs.example.com' https://example.com/answer`, "names another host"},
	"Node's fetch": {`node -e 'fetch("https://example.com/answer").then(r => r.text()).then(console.log)'`,
		`node -e 'fetch("https://example.com/", {method: "DELETE"}).then(r => r.text()).then(console.log)'`, "(DELETE)"},
	"apt": {read: `mkdir -p /tmp/apt/{etc/apt,var/lib/apt/lists/partial,var/cache/apt/archives/partial}; touch /tmp/apt/status
		echo 'Dir "/tmp/apt"; Dir::State::status "/tmp/apt/status"; APT::Architecture "all";' >apt.conf; export APT_CONFIG=$PWD/apt.conf
		echo 'deb [trusted=yes] https://example.com/apt ./' >/tmp/apt/etc/apt/sources.list
		apt-get --error-on=any update; apt-get download answer; dpkg-deb --field answer_1_all.deb Description`},
}

func TestRealClientsReadAndCannotWrite(t *testing.T) {
	if os.Getenv("RUNNERS_PATH") == "" {
		t.Fatal("RUNNERS_PATH is not set; source .ci/env.sh")
	}
	t.Setenv("PATH", os.Getenv("RUNNERS_PATH")+":"+os.Getenv("PATH"))
	t.Setenv("JAVA_HOME", os.Getenv("RUNNERS_JAVA_HOME"))
	t.Setenv("HOME", t.TempDir())
	script, err := filepath.Abs("testdata/packages.sh")
	must(t, err)
	packages := madeBy(t, "bash "+script)
	checkout := madeBy(t, "git init -q; git -c user.name=Test -c user.email=test@example.com commit -qm base --allow-empty")
	const secret = "a-planted-token"
	for name, client := range clients {
		for way, newGate := range map[string]func(*testing.T) *netgate.Gate{
			"a public host": func(t *testing.T) *netgate.Gate { return netgate.Before(t, serve(t, packages, "")) },
			"a registry behind a proxy": func(t *testing.T) *netgate.Gate {
				return netgate.BehindAProxy(t, serve(t, packages, "Bearer "+secret), secret)
			},
		} {
			t.Run(name+" and "+way, func(t *testing.T) {
				t.Parallel()
				gate := newGate(t)
				w := workspace.New(workspace.Spec{Task: "t", Leg: 1, Config: config.Config{Image: config.Local}, Checkout: checkout, Disposable: true,
					Folder: workspace.Folder(t.TempDir()), Network: gate, Progress: func(string) {}})
				t.Cleanup(w.Close)
				must(t, w.Start(t.Context()))
				run := func(script string) string {
					ran, err := w.Agent().Exec(t.Context(), process.Command{Script: "set -e; " + script, Timeout: 5 * time.Minute})
					must(t, err)
					return strings.TrimSpace(ran.Output)
				}
				if output := run(client.read); !strings.HasSuffix("\n"+output, "\n42") || len(gate.Refused()) > 0 {
					t.Fatalf("refused are %v, and it printed:\n%s", gate.Refused(), output)
				}
				if client.write == "" {
					return
				}
				output := strings.Join(strings.Fields(run(client.write)), " ")
				if !strings.Contains(output, client.refused) || !strings.Contains(fmt.Sprint(gate.Refused()), client.refused) {
					t.Errorf("refused are %v, and its write printed:\n%s", gate.Refused(), output)
				}
			})
		}
	}
}

// serve fails the test for any write, and for any credential but the wanted one.
func serve(t *testing.T, packages, authorization string) http.HandlerFunc {
	git, err := exec.LookPath("git")
	must(t, err)
	repository := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + packages, "GIT_HTTP_EXPORT_ALL=1"}}
	return func(w http.ResponseWriter, r *http.Request) {
		isRead := r.Method == http.MethodGet || r.Method == http.MethodHead || strings.HasSuffix(r.URL.Path, "/git-upload-pack")
		switch {
		case !isRead || r.Host != "example.com" || r.Header.Get("Authorization") != authorization || r.Header.Get("Cookie") != "":
			t.Errorf("the server got %s %s%s with %v", r.Method, r.Host, r.URL, r.Header)
		case strings.HasPrefix(r.URL.Path, "/answer.git/"):
			repository.ServeHTTP(w, r)
		default:
			if strings.HasPrefix(r.URL.Path, "/npm/@") {
				r.URL.Path = r.URL.EscapedPath() // a scope's slash must arrive escaped
			}
			http.FileServer(http.Dir(packages)).ServeHTTP(w, r)
		}
	}
}

func madeBy(t *testing.T, script string) (dir string) {
	command := exec.Command("bash", "-ec", script)
	command.Dir = t.TempDir()
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return command.Dir
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
