package action_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/internal/programtest"
)

// The stand-in takes goodKey alone. Every key of these tests has keyMark in it, which no output may show.
const (
	keyMark  = "q7Zp"
	goodKey  = "sk-good-" + keyMark + "-0123456789"
	wrongKey = "sk-wrong-" + keyMark + "-0123456789"
)

var keyedProviders = []string{"anthropic", "openai", "gemini", "openrouter", "groq", "mistral", "deepseek"}

// laptop is a home folder with one repository. Every provider, GitHub and the engine are moved to places of its own.
type laptop struct {
	*testing.T
	home, repo, keysFile, userConfig string
	env                              []string
	server                           string

	mu    sync.Mutex
	calls []string
}

func newLaptop(t *testing.T) *laptop {
	t.Parallel()
	home, _ := filepath.EvalSymlinks(t.TempDir())
	l := &laptop{T: t, home: home, repo: home + "/repo", keysFile: home + "/config/surehand/keys.json", userConfig: home + "/config/surehand/config.yml"}
	model := modeltest.NewServer(func(request modeltest.Request) modeltest.Turn {
		if slices.Contains(request.Tools, "finish") {
			return modeltest.Finish("no_change", "", "Yes. "+goodKey)
		}
		return modeltest.Say("Yes. " + goodKey)
	})
	t.Cleanup(model.Close)
	model.RequireKey(goodKey)
	target, _ := url.Parse(strings.TrimSuffix(model.URL, "/v1"))
	server := httptest.NewServer(l.providers(httputil.NewSingleHostReverseProxy(target)))
	t.Cleanup(server.Close)
	l.server = server.URL
	l.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "XDG_CONFIG_HOME=" + home + "/config", "XDG_STATE_HOME=" + home + "/state",
		"DOCKER_HOST=unix://" + home + "/no-engine", "GITHUB_API_URL=" + server.URL + "/github", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=A", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=A", "GIT_COMMITTER_EMAIL=a@example.com"}
	for _, name := range append([]string{"ollama"}, keyedProviders...) {
		l.set("SUREHAND_BASE_URL_" + strings.ToUpper(name) + "=" + server.URL + "/" + name + "/v1")
	}
	l.put(l.repo+"/README.md", "A project.\n")
	l.sh(0, "git init -q -b main && git add -A && git commit -qm Start")
	return l
}

// providers answers key checks in each provider's way, and hands requests for a reply to the scripted model.
func (l *laptop) providers(model http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		l.mu.Lock()
		l.calls = append(l.calls, r.Method+" "+r.URL.Path)
		l.mu.Unlock()
		name, path, _ := strings.Cut(r.URL.Path[1:], "/")
		key := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		if name == "anthropic" {
			key = r.Header.Get("X-Api-Key")
		}
		switch {
		case strings.HasPrefix(key, "sk-broke"):
			http.Error(w, `{"error":{"message":"Insufficient Balance"}}`, http.StatusPaymentRequired)
		case strings.HasPrefix(key, "sk-busy"):
			http.Error(w, `{"error":{"message":"overloaded"}}`, http.StatusServiceUnavailable)
		case r.Method == http.MethodPost:
			r.URL.Path = "/" + path
			model.ServeHTTP(w, r)
		case path == "v1/key" && strings.HasPrefix(key, "sk-capped"):
			fmt.Fprint(w, `{"data":{"limit_remaining":0}}`)
		case path == "v1/key" && key == goodKey:
			fmt.Fprint(w, `{"data":{"limit_remaining":null}}`)
		case path == "v1/models" && (key == goodKey || name == "openrouter" || name == "open"):
			fmt.Fprint(w, `{"data":[]}`)
		case name == "gemini":
			http.Error(w, `[{"error":{"code":400,"details":[{"reason":"API_KEY_INVALID"}]}}]`, http.StatusBadRequest)
		default:
			http.Error(w, fmt.Sprintf(`{"error":{"message":"Wrong key: %.15s***"}}`, key), http.StatusUnauthorized)
		}
	}
}

// called returns the requests since it was last asked.
func (l *laptop) called() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	calls := slices.Compact(slices.Sorted(slices.Values(l.calls)))
	l.calls = nil
	return strings.Join(calls, ", ")
}

func (l *laptop) set(pairs ...string) { l.env = append(l.env, pairs...) }

func (l *laptop) put(path, text string) {
	l.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		l.Fatal(err)
	}
}

// get returns "" for a file that is not there.
func (l *laptop) get(path string) string {
	content, _ := os.ReadFile(path)
	return string(content)
}

func (l *laptop) command(name string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(l.Context(), 2*time.Minute) // ends a test that hangs
	l.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Env = l.repo, l.env
	return cmd
}

// finish demands an exit code, and that no key was printed. Runs of white space become one space.
func (l *laptop) finish(code int, cmd *exec.Cmd, stdin io.Reader) string {
	l.Helper()
	cmd.Stdin = stdin
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code || strings.Contains(string(output), keyMark) {
		l.Fatalf("%q: %v; want exit code %d, and no key in:\n%s", cmd.Args, err, code, output)
	}
	l.Logf("%q\n%s", cmd.Args[1:], output)
	return strings.Join(strings.Fields(string(output)), " ")
}

func (l *laptop) surehand(code int, args ...string) string {
	l.Helper()
	return l.finish(code, l.command(programtest.Path(l.T), args...), nil)
}

// pipe runs `init --key` with the key on standard input.
func (l *laptop) pipe(code int, key string, args ...string) string {
	l.Helper()
	return l.finish(code, l.command(programtest.Path(l.T), append([]string{"init", "--key"}, args...)...), strings.NewReader(key))
}

func (l *laptop) sh(code int, script string) string {
	l.Helper()
	return l.finish(code, l.command("sh", "-c", script), nil)
}

func (l *laptop) has(text string, parts ...string) {
	l.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			l.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func (l *laptop) is(got, want string) {
	l.Helper()
	if got != want {
		l.Errorf("got %q, want %q", got, want)
	}
}
