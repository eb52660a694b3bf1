//go:build containers

package workspace

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/moby/moby/client"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/workspace/netgate"
	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
)

// counter answers each request with its number. /exit ends it, and /get says how its own curl with the header Args went.
const counter = `
import http.server, itertools, os, subprocess, sys, time
numbers = itertools.count(1)
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/exit":
            print("told to go", flush=True)
            os._exit(3)
        answer = str(next(numbers)) + os.environ.get("MARK", "")
        if self.path == "/get":
            answer = subprocess.run(["curl", "-s", "-o/dev/null", "-w%{http_code}", *self.headers["Args"].split()], capture_output=True, text=True).stdout
        self.send_response(200)
        self.end_headers()
        self.wfile.write(answer.encode() + b"\n")
time.sleep(0.3)
http.server.HTTPServer(("", int(sys.argv[1])), Handler).serve_forever()`

func counterOn(port, containerPort int) config.Service {
	s := config.Service{Image: os.Getenv("SUREHAND_TEST_IMAGE"), Port: port, ContainerPort: containerPort}
	s.Command = []string{"python3", "-c", counter, fmt.Sprint(s.Listens())}
	return s
}

func containerSpec(t *testing.T, settings config.Config) Spec {
	spec := Spec{Task: "t", Leg: 1, Config: settings.Over(config.Config{Image: os.Getenv("SUREHAND_TEST_IMAGE")}), Checkout: newCheckout(t),
		Disposable: true, Folder: Folder(t.TempDir()), Network: netgate.New(), Progress: func(string) {}}
	t.Cleanup(spec.Network.Close)
	return spec
}

func failsToStart(t *testing.T, spec Spec, words ...string) {
	t.Helper()
	w := New(spec)
	defer w.Close()
	err := w.Start(t.Context())
	for _, want := range words {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

func TestServices(t *testing.T) {
	t.Parallel()
	first, second := counterOn(8001, 0), counterOn(80, 8002)
	first.Env, first.Health = map[string]string{"MARK": " of $db"}, "test -e /tmp/asked || ! touch /tmp/asked"
	w := started(t, containerSpec(t, config.Config{Services: map[string]config.Service{"db": first, "cache": second}}))
	prints(t, w.Agent(), "curl -s localhost:8001 db:8001 localhost cache:8002; curl -s --noproxy '*' cache", "1 of $db\n2 of $db\n1\n2\n3")
	// The gate refuses with 403. A service reaches its fellow, and gets no answer at all from the proxy.
	prints(t, w.Agent(), `curl -s -o /dev/null -w '%{http_code}\n' http://example.com
		curl -s -H "Args: cache:8002" db:8001/get; curl -s -H "Args: -x $http_proxy http://example.com" db:8001/get`, "403\n200\n000")

	fresh, err := w.Fresh(t.Context())
	succeed(t, err)
	defer fresh.Close()
	prints(t, fresh, "curl -s db:8001", "1 of $db")
	// Setup's commands are served under any user, and so is apt, which would change its own.
	prints(t, fresh, `setpriv --reuid 65534 --regid 65534 --clear-groups curl -s cache
		/usr/lib/apt/apt-helper download-file http://example.com/a /tmp/a 2>&1 | grep -om1 403`, "1\n403")
	// A process that hides its sockets must not vouch for a service of the same user.
	prints(t, fresh, `python3 -c 'import ctypes, os; ctypes.CDLL(None).prctl(4, 0); os.system("""curl -s -H "Args: -x $http_proxy http://example.com" db:8001/get""")'`, "000")
	if logs := fresh.StoppedServices(); logs != "" {
		t.Errorf("stopped: %s", logs)
	}
	prints(t, fresh, "curl -s localhost:8001/exit; true", "")
	eventually(t, "the log shows", func() bool {
		return strings.HasSuffix(fresh.StoppedServices(), "told to go\n[it ended with exit code 3]\n")
	})
}

func TestAServiceThatFailsShowsItsLog(t *testing.T) {
	defer func(usual time.Duration) { servicePatience = usual }(servicePatience)
	servicePatience = time.Second
	image := os.Getenv("SUREHAND_TEST_IMAGE")
	for want, service := range map[string]config.Service{
		"stopped before it was ready": {Image: image, Port: 8001, Command: []string{"bash", "-c", "echo no password; exit 2"}},
		"exit code 4: not yet":        {Image: image, Health: "echo not yet; exit 4", Command: []string{"bash", "-c", "echo no password >&2; sleep 99"}},
	} {
		failsToStart(t, containerSpec(t, config.Config{Services: map[string]config.Service{"db": service}}), want, "services.db", "Its log ends:\nno password")
	}
}

func init() {
	helpers["serve"] = func(args []string) {
		settings := config.Config{Image: os.Getenv("SUREHAND_TEST_IMAGE"), Services: map[string]config.Service{"db": counterOn(8001, 0)}}
		w := New(Spec{Config: settings, Checkout: args[0], Disposable: true, Network: netgate.New(), Progress: func(string) {}})
		if err := w.Start(context.Background()); err != nil {
			panic(err)
		}
		fmt.Printf("%q\n", process.Signature())
		time.Sleep(10 * time.Minute)
	}
}

func TestServicesGoWithAKilledSupervisor(t *testing.T) {
	supervisor := exec.CommandContext(t.Context(), os.Args[0], "serve", newCheckout(t))
	supervisor.Stderr = os.Stderr
	out, err := supervisor.StdoutPipe()
	succeed(t, err)
	succeed(t, supervisor.Start())
	var owner string
	_, err = fmt.Fscanf(out, "%q", &owner)
	succeed(t, err)
	engine, err := client.New(client.FromEnv)
	succeed(t, err)
	defer engine.Close()
	owned := func() int {
		list, err := engine.ContainerList(t.Context(), client.ContainerListOptions{All: true, Filters: client.Filters{}.Add("label", "surehand.owner="+owner)})
		if err != nil {
			return -1 // Podman can fail to list one that is being removed
		}
		return len(list.Items)
	}
	eventually(t, "both containers show", func() bool { return owned() == 2 })
	succeed(t, supervisor.Process.Kill())
	_ = supervisor.Wait()
	eventually(t, "both containers are gone", func() bool { return owned() == 0 })
}
