package bot_test

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/surehand-dev/surehand/bot/internal/apptest"
	"github.com/surehand-dev/surehand/internal/programtest"
)

func TestMain(m *testing.M) {
	if os.Getenv(bareVariable) != "" {
		serveBare()
	}
	programtest.Main(m)
}

// bareVariable makes the test binary the benchmarks' yardstick, in a process of its own like the bot.
const bareVariable = "SUREHAND_TEST_BARE_HANDLER"

// serveBare only verifies signatures, on the listener that it inherits.
func serveBare() {
	listener, err := net.FileListener(os.NewFile(3, "listener"))
	if err != nil {
		panic(err)
	}
	panic(http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil || !hmac.Equal([]byte(signature(body)), []byte(r.Header.Get("X-Hub-Signature-256"))) {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		w.WriteHeader(http.StatusAccepted)
	})))
}

// process is a running `surehand bot`.
type process struct {
	t       testing.TB
	url     string
	command *exec.Cmd
	client  *http.Client
	logFile string
	exited  chan struct{}
}

// botEnvironment is all that the bot needs to use the stand-in. An empty database is the default one.
func botEnvironment(t testing.TB, github *apptest.GitHub, database string, more ...string) []string {
	home := t.TempDir()
	keyFile := filepath.Join(home, "key.pem")
	if err := os.WriteFile(keyFile, apptest.Key(), 0o600); err != nil {
		t.Fatal(err)
	}
	return append([]string{"SUREHAND_HOME=" + home, fmt.Sprint("SUREHAND_APP_ID=", apptest.AppID), "SUREHAND_APP_KEY_FILE=" + keyFile,
		"SUREHAND_WEBHOOK_SECRET=" + apptest.Secret, "GITHUB_API_URL=" + github.APIURL, "SUREHAND_DATABASE_URL=" + database}, more...)
}

// startBot returns once the bot listens. The bot is killed when the test ends.
func startBot(t testing.TB, environment []string) *process {
	t.Helper()
	command := exec.Command(programtest.Path(t), "bot", "--listen", "127.0.0.1:0")
	command.Env = environment
	p := startProcess(t, command)
	p.await("the bot listens", func() bool {
		select {
		case <-p.exited:
			t.Fatalf("the bot ended:\n%s", p.log())
		default:
		}
		for line := range strings.Lines(p.log()) {
			var entry struct{ Msg, Address string }
			if json.Unmarshal([]byte(line), &entry) == nil && entry.Msg == "listening" {
				p.url = "http://" + entry.Address
			}
		}
		return p.url != ""
	})
	return p
}

func startProcess(t testing.TB, command *exec.Cmd) *process {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	command.Stdout, command.Stderr = log, log
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	p := &process{t: t, command: command, logFile: log.Name(), exited: make(chan struct{}),
		client: &http.Client{Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 256}}}
	go func() {
		_ = command.Wait()
		close(p.exited)
	}()
	t.Cleanup(func() { p.end(syscall.SIGKILL) })
	return p
}

// end sends a signal, and returns the exit code.
func (p *process) end(signal syscall.Signal) int {
	p.client.CloseIdleConnections()
	_ = p.command.Process.Signal(signal)
	<-p.exited
	return p.command.ProcessState.ExitCode()
}

func (p *process) log() string {
	text, _ := os.ReadFile(p.logFile)
	return string(text)
}

func (p *process) await(what string, done func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			log := p.log()
			p.t.Fatalf("waited in vain until %s:\n%s", what, log[max(0, len(log)-8000):])
		}
	}
}

func signature(payload []byte) string {
	mac := hmac.New(sha256.New, []byte(apptest.Secret))
	mac.Write(payload)
	return fmt.Sprintf("sha256=%x", mac.Sum(nil))
}

func (p *process) request(method, path string, body []byte) *http.Request {
	request, err := http.NewRequest(method, p.url+path, bytes.NewReader(body))
	if err != nil {
		panic(err)
	}
	return request
}

func (p *process) webhook(d apptest.Delivery) *http.Request {
	request := p.request(http.MethodPost, "/webhook", d.Payload)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-GitHub-Delivery", d.GUID)
	request.Header.Set("X-GitHub-Event", d.Event)
	request.Header.Set("X-Hub-Signature-256", signature(d.Payload))
	return request
}

// do returns the status 0 and the error's text if there was no answer.
func (p *process) do(request *http.Request) (status int, body string) {
	response, err := p.client.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func (p *process) get(path string) (status int, body string) {
	return p.do(p.request(http.MethodGet, path, nil))
}

func (p *process) expect(request *http.Request, status int, text string) {
	p.t.Helper()
	if got, body := p.do(request); got != status || !strings.Contains(body, text) {
		p.t.Errorf("%s %s: got %d %.300q, want %d %q", request.Method, request.URL.Path, got, body, status, text)
	}
}

func (p *process) awaitMetric(line string) {
	p.t.Helper()
	p.await("/metrics has "+line, func() bool {
		_, metrics := p.get("/metrics")
		return strings.Contains(metrics, "\n"+line+"\n")
	})
}
