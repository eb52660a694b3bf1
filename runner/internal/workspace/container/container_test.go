//go:build containers

package container

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/moby/moby/client"
)

// The test binary also plays the worker, and a supervisor to be killed.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) == 2 && os.Args[1] == "worker":
		playWorker()
	case len(os.Args) == 3 && os.Args[1] == "supervisor":
		playSupervisor(os.Args[2])
	case len(os.Args) == 3 && os.Args[1] == "starter":
		playStarter(os.Args[2])
	case len(os.Args) == 4 && os.Args[1] == "read":
		playReader(os.Args[2], os.Args[3])
	case len(os.Args) == 3 && os.Args[1] == "pull":
		if err := fetchImage(Spec{Image: os.Args[2]}); err != nil {
			panic(err)
		}
	case os.Getenv("SUREHAND_TEST_IMAGE") == "":
		fmt.Println("these tests need an engine and an image of their own: run them under .ci/with-engine")
		os.Exit(1)
	default:
		m.Run()
	}
}

// playWorker runs the script that precedes the first zero byte, or, if it is empty, echoes what follows.
func playWorker() {
	in := bufio.NewReader(os.Stdin)
	script, _ := in.ReadString(0)
	if len(script) <= 1 {
		_, _ = io.Copy(os.Stdout, in)
		return
	}
	cmd := exec.Command("bash", "-c", strings.TrimSuffix(script, "\x00"))
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	_ = cmd.Run()
}

func playSupervisor(source string) {
	c, err := Start(context.Background(), specFor(source))
	if err != nil {
		panic(err)
	}
	fmt.Fprintln(c, "\x00"+c.id)
	_, _ = io.Copy(os.Stdout, c)
}

func specFor(source string) Spec {
	return Spec{Image: os.Getenv("SUREHAND_TEST_IMAGE"), Source: source}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func started(t testing.TB, source string) *Container {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel() // the container must outlive it
	c, err := Start(ctx, specFor(source))
	must(t, err)
	t.Cleanup(func() { must(t, c.Close()) })
	return c
}

func run(t testing.TB, c *Container, script string) string {
	fmt.Fprint(c, script+"\x00")
	out, err := io.ReadAll(c)
	must(t, err)
	return string(out)
}

func waitUntilGone(t *testing.T, ids ...string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); len(existing(t, ids...)) > 0; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("left behind: %q", existing(t, ids...))
		}
	}
}

// existing lists the sandboxes with these ids.
func existing(t *testing.T, ids ...string) (found []string) {
	engine, err := connect(t.Context())
	must(t, err)
	defer engine.Close()
	filters := client.Filters{}.Add("label", label).Add("id", ids...)
	list, err := engine.ContainerList(t.Context(), client.ContainerListOptions{All: true, Filters: filters})
	must(t, err)
	for _, item := range list.Items {
		found = append(found, item.ID)
	}
	return found
}

func TestInside(t *testing.T) {
	t.Setenv("SUREHAND_API_KEY", token)
	source := checkout(t)
	shell(t, source, "chown -h 1001 run.sh link .git/HEAD")
	c := started(t, source)
	info, err := c.engine.ContainerInspect(t.Context(), c.id, client.ContainerInspectOptions{})
	must(t, err)
	if mounts := info.Container.Mounts; len(mounts) > 0 {
		t.Errorf("mounts = %v", mounts)
	}
	// The engine's answer leaves out mounts that its own settings add, so they are also looked for from inside.
	got := run(t, c, `exec 2>&1; pwd; id -u; echo $PPID; tr '\0' ' ' </proc/1/cmdline; echo; ls /sys/class/net
		grep -E 'CapBnd|NoNewPrivs' /proc/self/status
		cut -d' ' -f5 /proc/self/mountinfo | grep -vE '^/((proc|sys|dev)(/.*)?|etc/(hosts|hostname|resolv.conf)|run/.containerenv)?$'
		env | grep -iE '_proxy=.|surehand_'; find . ! -user root; grep -r `+token+` .
		git status --porcelain -z | tr '\0' '\n'; readlink link; ./run.sh`)
	want := "/workspace\n0\n1\n/.surehand/surehand worker \nlo\nCapBnd:\t00000000000004fb\nNoNewPrivs:\t1\n" +
		"?? é new\n../outside\nran\n"
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestAnyBytesPassBothWays(t *testing.T) {
	c := started(t, checkout(t))
	fmt.Fprint(c, "\x00")
	bulk := make([]byte, 4<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(bulk)
	const ctrlP, ctrlQ = 0x10, 0x11
	for _, sent := range [][]byte{{'a'}, {ctrlP}, {ctrlQ}, bulk} {
		go func() { _, _ = c.Write(sent) }()
		got := make([]byte, len(sent))
		if _, err := io.ReadFull(c, got); err != nil || !bytes.Equal(got, sent) {
			t.Fatalf("%d bytes came back changed, or not at all: %v", len(sent), err)
		}
	}
}

func TestStderrIsABoundedTail(t *testing.T) {
	c := started(t, checkout(t))
	if out := run(t, c, "seq 100000 >&2; echo out"); out != "out\n" {
		t.Errorf("stdout = %.80q", out)
	}
	if tail := c.Stderr(); len(tail) != maxStderr || !strings.HasSuffix(tail, "\n100000\n") {
		t.Errorf("kept %d bytes: %q", len(tail), tail)
	}
}

func TestCloseEndsABusyWorker(t *testing.T) {
	c := started(t, checkout(t))
	fmt.Fprint(c, "trap '' TERM; echo; sleep 1000\x00")
	_, err := c.Read(make([]byte, 1))
	must(t, err)
	must(t, c.Close())
	if _, err := c.Read(make([]byte, 1)); err == nil {
		t.Error("Read succeeded after Close")
	}
	waitUntilGone(t, c.id)
}

func TestContainerGoesWithAKilledSupervisor(t *testing.T) {
	supervisor := exec.Command(os.Args[0], "supervisor", checkout(t))
	supervisor.Stderr = os.Stderr
	out, err := supervisor.StdoutPipe()
	must(t, err)
	must(t, supervisor.Start())
	var id string
	_, err = fmt.Fscanln(out, &id)
	must(t, err)
	if len(existing(t, id)) != 1 {
		t.Errorf("no container %q", id)
	}
	must(t, supervisor.Process.Kill())
	_ = supervisor.Wait()
	waitUntilGone(t, id)
}

func TestFailuresSayWhatToDo(t *testing.T) {
	spec := specFor(checkout(t))
	own, err := ownExecutable()
	must(t, err)
	_, err = start(t.Context(), spec, executable{path: own.path, arch: "s390x"})
	wantError(t, err, "linux/s390x", "same architecture")
	_, err = start(t.Context(), spec, executable{own.path, own.arch, "/lib/ld-other.so.1"})
	wantError(t, err, "dynamically linked", "CGO_ENABLED=0")
	_, err = Start(t.Context(), specFor(t.TempDir()))
	wantError(t, err, "git checkout")
}

func TestFailedPull(t *testing.T) {
	registry := httptest.NewServer(http.NotFoundHandler())
	defer registry.Close()
	image, progress := registry.Listener.Addr().String()+"/missing:1", ""
	_, err := Start(t.Context(), Spec{Image: image, Progress: func(step string) { progress = step }})
	wantError(t, err, "cannot pull", image, "check its name")
	if progress != "Pulling "+image {
		t.Errorf("progress = %q", progress)
	}
}

func TestDynamicWorkerStartsWhereItsLoaderIs(t *testing.T) {
	own, err := ownExecutable()
	must(t, err)
	if own.loader, err = loaderOf("/bin/bash"); err != nil || own.loader == "" {
		t.Fatalf("bash's loader = %q, %v", own.loader, err)
	}
	c, err := start(t.Context(), specFor(checkout(t)), own)
	must(t, err)
	must(t, c.Close())
}

// BenchmarkStart measures from nothing to the worker's first answer, and Close apart from that.
func BenchmarkStart(b *testing.B) {
	source := checkout(b)
	var closing time.Duration
	for b.Loop() {
		c := started(b, source)
		fmt.Fprint(c, "\x00a")
		_, err := c.Read(make([]byte, 1))
		must(b, err)
		b.StopTimer()
		began := time.Now()
		must(b, c.Close())
		closing += time.Since(began)
		b.StartTimer()
	}
	b.ReportMetric(float64(closing.Milliseconds())/float64(b.N), "close-ms/op")
}
