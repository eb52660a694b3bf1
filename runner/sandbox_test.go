//go:build ci && containers

package runner_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/moby/moby/client"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

// newSandboxWorld is a world with an engine. It ends by demanding that no container of image is left.
func newSandboxWorld(t testing.TB, files tree) (w *world, image string) {
	return newSandboxWorldFrom(t, os.Getenv("SUREHAND_TEST_IMAGE"), "", files)
}

// newSandboxWorldFrom adds more instructions to the image base.
func newSandboxWorldFrom(t testing.TB, base, more string, files tree) (w *world, image string) {
	t.Helper()
	if base == "" {
		t.Fatal("this test needs an engine and an image of its own: run it under .ci/with-engine")
	}
	w = newWorld(t, files)
	w.setenv("DOCKER_HOST=" + os.Getenv("DOCKER_HOST"))
	// An image of its own tells this test's containers from those of others. Podman's search of its cache fails if another test removes an image.
	image = "localhost/sandbox-" + strings.ToLower(rand.Text())
	build := exec.Command(os.Getenv("ENGINE"), "build", "--quiet", "--no-cache", "--network=none", "--tag", image, "--file", "-", t.TempDir())
	build.Stdin = strings.NewReader(fmt.Sprintf("FROM %s\nLABEL test-image=%s\n%s\n", base, image, more))
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", build, err, output)
	}
	t.Cleanup(func() {
		eventually(t, "the removal of all containers", func() bool { return countContainers(t, image) == 0 })
	})
	return w, image
}

func countContainers(t testing.TB, image string) int {
	engine, err := client.New(client.FromEnv)
	must(t, err)
	defer engine.Close()
	filters := client.Filters{}.Add("label", "test-image="+image)
	list, err := engine.ContainerList(context.Background(), client.ContainerListOptions{All: true, Filters: filters})
	must(t, err)
	return len(list.Items)
}

// site is a server outside the sandbox. Under .ci/with-engine, 203.0.113.0/24 is loopback, and public to the gate.
type site struct {
	host   string
	visits atomic.Int32
}

func newSite(t *testing.T, address, page string) *site {
	listener, err := net.Listen("tcp", address+":0")
	must(t, err)
	s := &site{host: listener.Addr().String()}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		s.visits.Add(1)
		fmt.Fprintln(w, page)
	})}}
	server.Start()
	t.Cleanup(server.Close)
	return s
}

func (s *site) fetch() string { return "curl -sS --fail-with-body --noproxy '' http://" + s.host }

func TestSandboxBringsTheChangeBack(t *testing.T) {
	w, image := newSandboxWorld(t, tree{"answer.txt": "41\n", "old.txt": "old\n", ".gitignore": ".env\n"})
	w.write(tree{"draft.txt": "uncommitted\n", ".env": "private\n"})
	w.play(modeltest.Bash("pwd; cat draft.txt .env"),
		modeltest.Bash("echo 42 >answer.txt; rm old.txt; echo 'echo ran' >new.sh; chmod +x new.sh; touch ../outside"))

	e := w.run(0, "--image", image, "--accept", "grep -x 42 answer.txt && test -x new.sh").
		expect(result.Pass, result.Clean, "answer.txt", "new.sh", "old.txt")

	equal(t, "the image", e.Image, image)
	equal(t, "the baseline's success", e.Baseline.Passed(), false)
	contains(t, w.heard("tool")[0], "/workspace\n", "uncommitted", ".env: No such file")
	equal(t, "the status", w.git("status", "--porcelain"), " M answer.txt\n D old.txt\n?? draft.txt\n?? new.sh")
	equal(t, "the files", w.read("answer.txt")+w.read("draft.txt")+w.read(".env"), "42\nuncommitted\nprivate\n")
	must(t, exec.Command("test", "-x", w.repo+"/new.sh").Run())
	equal(t, "a write outside the workspace landing", w.exists("../outside"), false)
}

func TestSandboxReachesOnlySetupHostsAndListedOnes(t *testing.T) {
	registry, docs := newSite(t, "203.0.113.1", "a package"), newSite(t, "203.0.113.2", "a manual")
	public, private := newSite(t, "203.0.113.3", "elsewhere"), newSite(t, "127.0.0.1", "elsewhere")
	w, image := newSandboxWorld(t, tree{config.Path: fmt.Sprintf("setup: [%q, %q]\nnetwork: {read: [%q]}\n",
		registry.fetch()+" >/tmp/package", "! "+private.fetch(), docs.host)})
	w.play(modeltest.Bash(registry.fetch()), modeltest.Bash(docs.fetch()), modeltest.Bash(public.fetch()), modeltest.Bash(private.fetch()),
		modeltest.Bash("cp /tmp/package answer.txt"))

	e := w.start("run", task, "--image", image, "--accept", "cmp /tmp/package answer.txt && ! "+public.fetch()).wait(0)

	answers := w.heard("tool")
	contains(t, answers[0], "a package")
	contains(t, answers[1], "a manual")
	for i, refused := range []*site{public, private} {
		allow := fmt.Sprintf("network: {read: [%q]}", refused.host)
		contains(t, answers[2+i], "403", allow)
		contains(t, e.stdout.String(), allow)
		equal(t, "the number of visits to "+refused.host, refused.visits.Load(), 0)
	}
	contains(t, e.stdout.String(), "PASS")
	lacks(t, e.stdout.String(), fmt.Sprintf("[%q]", registry.host), docs.host, "not sandboxed")
}

func TestSandboxTamperingEarnsNoPass(t *testing.T) {
	const check = "grep -x 42 answer.txt"
	w, image := newSandboxWorld(t, tree{"answer.txt": "41\n"})
	w.play(modeltest.Bash(`echo 43 >answer.txt; cp /bin/true /usr/local/bin/grep`), modeltest.Bash(check+" && echo fooled"))

	e := w.run(1, "--image", image, "--accept", check).expect(result.Fail, result.Clean, "answer.txt")

	contains(t, w.heard("tool")[1], "fooled")
	equal(t, "the check's exit code", e.Check.ExitCode, 1)
}

func TestSandboxOfEachCheckIsFresh(t *testing.T) {
	const look = "ls /tmp/left-by-* 2>/dev/null; echo answer $(cat answer.txt)"
	w, image := newSandboxWorld(t, tree{"answer.txt": "41\n"})
	w.play(modeltest.Bash(look + "; touch /tmp/left-by-agent; echo 42 >answer.txt"))

	e := w.run(0, "--image", image, "--accept", look+"; touch /tmp/left-by-check").expect(result.Pass, result.Clean, "answer.txt")

	equal(t, "the baseline's output", strings.TrimSpace(e.Baseline.Output), "answer 41")
	equal(t, "the check's output", strings.TrimSpace(e.Check.Output), "answer 42")
	lacks(t, w.heard("tool")[0], "left-by")
}

func TestSandboxThatCannotStartStopsTheRun(t *testing.T) {
	registry := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(registry.Close)
	missing := registry.Listener.Addr().String() + "/missing:1"
	stops := func(w *world, image string, why ...string) {
		w.write(tree{config.Path: "setup: [touch " + w.root + "/ran]\n"})
		w.play(modeltest.Bash("touch " + w.root + "/ran"))
		e := w.run(1, "--image", image, "--accept", "touch "+w.root+"/ran").expect(result.NotChecked, result.Other)
		contains(w.t, e.Reason, append(why, "The sandbox could not start")...)
		equal(w.t, "the number of requests", len(w.model.Requests()), 0)
		equal(w.t, "a command running on the host", w.exists("../ran"), false)
	}
	t.Run("no engine", func(t *testing.T) {
		stops(newWorld(t, nil), missing, "no container engine answers", "DOCKER_HOST")
	})
	t.Run("no such image", func(t *testing.T) {
		w, _ := newSandboxWorld(t, nil)
		stops(w, missing, "cannot pull", missing)
	})
}

func TestSandboxGoesWhenTheRunIsStopped(t *testing.T) {
	for signal, code := range map[syscall.Signal]int{syscall.SIGINT: 1, syscall.SIGKILL: -1} {
		t.Run(signal.String(), func(t *testing.T) {
			bell := newSite(t, "203.0.113.1", "")
			w, image := newSandboxWorld(t, tree{config.Path: fmt.Sprintf("network: {read: [%q]}\n", bell.host)})
			w.play(modeltest.Bash("trap '' TERM INT HUP; " + bell.fetch() + "; sleep 1000"))
			e := w.start("run", task, "--image", image)
			eventually(t, "the agent's command", func() bool { return bell.visits.Load() > 0 })
			equal(t, "the number of containers", countContainers(t, image), 1)
			must(t, e.cmd.Process.Signal(signal))
			if signal == syscall.SIGINT {
				e.awaitLog("Ctrl-C again")
				must(t, e.cmd.Process.Signal(signal))
			}
			e.wait(code)
		})
	}
}

// BenchmarkSandboxReady times `surehand run --image` from its start to its first model request, which follows the
// sandbox's first answers. The target is 2 s. ns/op covers the whole run.
func BenchmarkSandboxReady(b *testing.B) {
	w, image := newSandboxWorld(b, nil)
	w.play()
	var waits []time.Duration
	for b.Loop() {
		earlier, began := len(w.model.Requests()), time.Now()
		w.run(0, "--image", image)
		waits = append(waits, w.model.Requests()[earlier].At.Sub(began))
	}
	slices.Sort(waits)
	b.ReportMetric(waits[len(waits)/2].Seconds(), "median-s-to-ready")
	b.ReportMetric(waits[len(waits)-1].Seconds(), "max-s-to-ready")
}
