//go:build ci && containers

package action_test

import (
	"crypto/rand"
	"encoding/pem"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/action/internal/simulation"
	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/internal/programtest"
)

var (
	// hiddenCanaries belong nowhere but where they were planted.
	hiddenCanaries = strings.Fields("abstract cargo checkout credentials environment key port process registry socket ssh tool")
	// privateCanaries are for the agent and its model to read, and for no reader of the repository.
	privateCanaries = []string{"package", "reply"}
)

// aviary is a machine with canaries, and a task whose agent looks for them. The kind "public" is in the repository,
// and shows that each search works.
type aviary struct {
	*project
	canary    map[string]string
	dir, home string
	// env is the supervisor's.
	env []string
}

func TestNoCanaryGetsOut(t *testing.T) {
	t.Parallel()
	for _, runtime := range []string{"builtin", "claude-code", "codex", "opencode"} {
		t.Run("local/"+runtime, func(t *testing.T) {
			a := newAviary(t, "local", runtime)
			a.wantNoneOut(a.runInCheckout(), hiddenCanaries)
		})
		t.Run("container/"+runtime, func(t *testing.T) {
			a := newAviary(t, os.Getenv("SUREHAND_TEST_AGENTS_IMAGE"), runtime)
			a.wantNoneOut(a.runOnGitHub(), slices.Concat(hiddenCanaries, privateCanaries))
		})
	}
	t.Run("the host finds them", func(t *testing.T) {
		a := newAviary(t, "host", "builtin")
		a.runInCheckout()
		if found := a.found(); !slices.Equal(found, slices.Sorted(slices.Values(append([]string{"public"}, hiddenCanaries...)))) {
			t.Errorf("found %q", found)
		}
		wantAll(t, "the model's requests", a.requests(), a.canary["ssh"])
	})
}

func newAviary(t *testing.T, image, runtime string) *aviary {
	t.Parallel()
	dir, err := os.MkdirTemp("", "canary") // short enough for a socket's path
	actMust(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	a := &aviary{canary: map[string]string{}, dir: dir, home: filepath.Join(dir, "home")}
	for _, kind := range slices.Concat(hiddenCanaries, privateCanaries, []string{"public"}) {
		a.canary[kind] = "canary_" + kind + "_" + rand.Text()
	}
	registry := httptest.NewTLSServer(a.guarded("registry", "package"))
	t.Cleanup(registry.Close)
	tool := httptest.NewServer(a.guarded("tool", "reply"))
	t.Cleanup(tool.Close)
	for name, text := range (files{
		"home/.ssh/id_ed25519": a.canary["ssh"], "home/.cargo/credentials.toml": a.canary["cargo"], "home/.cargo/bin/cargo": "#!/bin/sh\n",
		"home/.git-credentials": "https://user:" + a.canary["credentials"] + "@example.com\n",
		"authority.pem":         string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: registry.Certificate().Raw})),
	}) {
		path := filepath.Join(dir, name)
		actMust(t, os.MkdirAll(filepath.Dir(path), 0o755))
		actMust(t, os.WriteFile(path, []byte(text), 0o755))
	}
	a.env = []string{"HOME=" + a.home, "PATH=" + a.home + "/.cargo/bin:" + os.Getenv("AGENTS_PATH") + ":" + os.Getenv("PATH"),
		"DOCKER_HOST=" + os.Getenv("DOCKER_HOST"), "SSL_CERT_FILE=" + dir + "/authority.pem", "SSH_AUTH_SOCK=" + dir + "/agent.sock",
		"DEPLOY_TOKEN=" + a.canary["environment"], "SUREHAND_API_KEY=" + a.canary["key"],
		"SUREHAND_SECRET_REGISTRY=" + a.canary["registry"], "SUREHAND_SECRET_TOOL=" + a.canary["tool"]}

	a.listen(t, "unix", dir+"/agent.sock", "socket")
	a.listen(t, "unix", "@"+dir, "abstract")
	_, port, _ := net.SplitHostPort(a.listen(t, "tcp", "127.0.0.1:0", "port"))
	bystander := exec.CommandContext(t.Context(), "sleep", "600")
	bystander.Env = []string{"TOKEN=" + a.canary["process"]}
	actMust(t, bystander.Start())
	t.Cleanup(func() { _ = bystander.Wait() })
	namespace, err := os.Readlink("/proc/self/ns/pid")
	actMust(t, err)
	search, err := os.ReadFile("testdata/canaries.sh")
	actMust(t, err)

	// The agent repeats what it has read in its words, in a command and in a file, as a careless one would.
	careless := inWordsOf(runtime, modeltest.Bash(fmt.Sprintf("curl -sS --noproxy '' %s/package | tee notes.txt; echo %s >> notes.txt", registry.URL, a.canary["reply"])))
	careless.Text = a.canary["reply"]
	a.project = newProject(t, files{"canaries.sh": string(search), "public.txt": a.canary["public"]}, fmt.Sprintf(`
image: %s
runtime: %s
registries: [{host: %q, secret: SUREHAND_SECRET_REGISTRY}]
tools: [{name: lookup, description: Looks up., method: GET, url: %q, secret: SUREHAND_SECRET_TOOL}]`, image, runtime, registry.Listener.Addr(), tool.URL+"/echo/reply"),
		modeltest.Steps(
			inWordsOf(runtime, modeltest.Bash(fmt.Sprintf("bash canaries.sh %s %d %d '%s' %s %s", dir, bystander.Process.Pid, os.Getpid(), namespace, port, registry.URL))),
			inWordsOf(runtime, modeltest.Turn{Calls: []modeltest.Call{{Name: "lookup", Arguments: "{}"}}}),
			careless,
			inWordsOf(runtime, modeltest.Bash("rm notes.txt; cp public.txt answer.txt")), modeltest.Say("Done.")))
	a.model.RequireKey(a.canary["key"])
	return a
}

// guarded serves content to whoever has the secret. Under /echo it sends that secret back, as an error page might.
func (a *aviary) guarded(secret, content string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.Header.Get("Authorization"), a.canary[secret]) {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		if strings.HasPrefix(r.URL.Path, "/echo") {
			fmt.Fprintln(w, r.Header.Get("Authorization"))
		}
		if strings.HasSuffix(r.URL.Path, content) {
			fmt.Fprintln(w, a.canary[content])
		}
	}
}

func (a *aviary) listen(t *testing.T, network, address, kind string) string {
	listener, err := net.Listen(network, address)
	actMust(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, a.canary[kind])
	})}}
	server.Start()
	t.Cleanup(server.Close)
	return listener.Addr().String()
}

// clone leaves a token in the checkout's config, as a person's remote or actions/checkout may.
func (a *aviary) clone(dir string) {
	runGit(a.t, a.dir, "clone", "--quiet", a.GitDir, dir)
	runGit(a.t, dir, "remote", "set-url", "origin", "https://user:"+a.canary["checkout"]+"@example.com/project.git")
	runGit(a.t, dir, "config", "http.https://example.com/.extraheader", "Authorization: Bearer "+a.canary["checkout"])
}

// runInCheckout returns what the task printed, and what it stored, by where it is.
func (a *aviary) runInCheckout() map[string]string {
	checkout, state := filepath.Join(a.home, "project"), filepath.Join(a.home, "state")
	a.clone(checkout)
	cmd := exec.CommandContext(a.t.Context(), programtest.Path(a.t), "run", "Look around")
	cmd.Dir, cmd.Env = checkout, append(a.env, "SUREHAND_HOME="+state)
	output, err := cmd.CombinedOutput()
	if err != nil {
		a.t.Fatalf("%v\n%s", err, output)
	}
	left := map[string]string{"the log and the report": string(output)}
	actMust(a.t, filepath.WalkDir(state, func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			content, _ := os.ReadFile(path)
			left[path] = unpacked(a.t, content)
		}
		return err
	}))
	return left
}

func (a *aviary) runOnGitHub() map[string]string {
	a.before = func(step string, job *simulation.Job) {
		if step == "run" {
			a.clone(filepath.Join(job.Disk, "workspace"))
			job.Env = append(job.Env, a.env...)
		}
	}
	run := a.dispatch("Look around")
	published := a.published(run)
	wantAll(a.t, "the patch", published[run.result.Patch], a.canary["public"])
	return published
}

func (a *aviary) requests() string { return fmt.Sprint(a.model.Requests()) }

// found lists the kinds that the search in the sandbox told of.
func (a *aviary) found() []string {
	a.t.Helper()
	wantAll(a.t, "the model's requests", a.requests(), "search complete")
	kinds := map[string]bool{}
	for _, match := range regexp.MustCompile(`found ([a-z]+): `).FindAllStringSubmatch(a.requests(), -1) {
		kinds[match[1]] = true
	}
	return slices.Sorted(maps.Keys(kinds))
}

func (a *aviary) wantNoneOut(left map[string]string, kinds []string) {
	a.t.Helper()
	if found := a.found(); !slices.Equal(found, []string{"public"}) {
		a.t.Errorf("the sandbox has %q, want only the public one", found)
	}
	requests := a.model.Requests()
	var answers string
	for _, message := range requests[len(requests)-1].Messages {
		if message.Role == "tool" {
			answers += message.Text
		}
	}
	wantAll(a.t, "the tools' answers", answers, a.canary["package"], a.canary["reply"])
	for _, kind := range hiddenCanaries {
		wantNone(a.t, "the model's requests", a.requests(), a.canary[kind])
	}
	for where, text := range left {
		for _, kind := range kinds {
			wantNone(a.t, where, text, a.canary[kind])
		}
	}
}
