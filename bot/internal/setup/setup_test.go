package setup

import (
	"bufio"
	"context"
	"html"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/surehand-dev/surehand/bot/internal/settings"
)

const awkwardName = `<b>"R&D's"</b> bøt`

// running is a setup that has printed its address.
type running struct {
	t       *testing.T
	github  *standIn
	options Options
	dir     string
	address string
	stop    context.CancelFunc
	// wait returns all that was printed, and how the setup ended.
	wait func() (string, error)
}

func start(t *testing.T, organization string) *running {
	github := startStandIn(t)
	options, err := Options{URL: "https://bot.example.com", Organization: organization, Name: awkwardName, ServerURL: github.URL, APIURL: github.URL + "/api/v3/"}.Checked()
	must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	r := &running{t: t, github: github, options: options, dir: filepath.Join(t.TempDir(), "bot"), stop: stop}
	reader, writer, err := os.Pipe()
	must(t, err)
	ended := make(chan error, 1)
	go func() {
		defer writer.Close()
		ended <- Run(ctx, options, r.dir, writer)
	}()
	output := bufio.NewReader(reader)
	r.wait = sync.OnceValues(func() (string, error) {
		defer reader.Close()
		printed, _ := io.ReadAll(output)
		return string(printed), <-ended
	})
	t.Cleanup(func() { _, _ = r.wait() })
	for !strings.HasPrefix(r.address, "http://127.0.0.1:") {
		line, err := output.ReadString('\n')
		must(t, err)
		r.address = strings.TrimSpace(line)
	}
	return r
}

// register does what a browser would, up to GitHub's redirect, and returns where that leads.
func (r *running) register() string {
	offer := r.get(r.address, http.StatusOK)
	attribute := func(name string) string {
		return html.UnescapeString(regexp.MustCompile(` ` + name + `="([^"]*)"`).FindStringSubmatch(offer)[1])
	}
	response, err := http.PostForm(attribute("action"), url.Values{"manifest": {attribute("value")}})
	must(r.t, err)
	r.read(response, http.StatusOK)
	staying := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err = staying.PostForm(r.github.URL+"/settings/apps", nil)
	must(r.t, err)
	r.read(response, http.StatusFound)
	return response.Header.Get("Location")
}

func (r *running) get(address string, status int) string {
	r.t.Helper()
	response, err := http.Get(address)
	must(r.t, err)
	return r.read(response, status)
}

func (r *running) read(response *http.Response, status int) string {
	r.t.Helper()
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != status {
		r.t.Fatalf("%s, want %d: %v\n%s", response.Status, status, err, body)
	}
	return string(body)
}

// succeeded checks that the bot can start from what was stored, and that neither the output nor the pages tell a secret.
func (r *running) succeeded(pages ...string) {
	r.t.Helper()
	printed, err := r.wait()
	must(r.t, err)
	loaded, err := settings.Load(func(name string) string { return map[string]string{"SUREHAND_HOME": filepath.Dir(r.dir)}[name] })
	if err != nil || loaded.Credentials != (settings.Credentials{AppID: 4242, PrivateKey: r.github.key, WebhookSecret: r.github.secret}) {
		r.t.Errorf("the stored credentials differ: %v", err)
	}
	for path, mode := range map[string]os.FileMode{r.dir: 0o700, filepath.Join(r.dir, settings.CredentialsFile): 0o600} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != mode {
			r.t.Errorf("%s: %v, %v", path, info, err)
		}
	}
	if entries, _ := os.ReadDir(r.dir); len(entries) != 1 {
		r.t.Errorf("files were left behind: %v", entries)
	}
	contains(r.t, printed, "Created App 4242", "/github-apps/renamed/installations/new", "GITHUB_API_URL="+r.github.URL+"/api/v3 surehand bot", "surehand init")
	for _, secret := range []string{"PRIVATE KEY", r.github.secret, r.github.code, "unused-client-secret"} {
		if strings.Contains(printed+strings.Join(pages, ""), secret) {
			r.t.Errorf("%s was shown", secret)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestCreatesAPrivateAppWithTheFewestPermissions(t *testing.T) {
	for _, organization := range []string{"", "example-org"} {
		r := start(t, organization)
		r.succeeded(r.get(r.register(), http.StatusOK))
		got := r.github.registered
		permissions := map[string]string{"actions": "write", "issues": "write", "pull_requests": "write", "contents": "read", "metadata": "read"}
		events := []string{"issue_comment", "issues", "pull_request_review", "pull_request_review_comment", "workflow_run"}
		if r.github.owner != organization || got.Name != awkwardName || got.Public || got.Hook.URL != "https://bot.example.com/webhook" ||
			!maps.Equal(got.Permissions, permissions) || !slices.Equal(got.Events, events) {
			t.Errorf("%q registered %+v", r.github.owner, got)
		}
	}
}

func TestWrongStateOrCodeChangesNothing(t *testing.T) {
	r := start(t, "")
	redirect := r.register()
	origin, state, _ := strings.Cut(r.address, "/?state=")
	for _, address := range []string{origin, origin + "/?state=old", origin + "/created?code=" + r.github.code, strings.Replace(redirect, state, "old", 1)} {
		if strings.Contains(r.get(address, http.StatusForbidden), state) {
			t.Errorf("%s tells the state", address)
		}
	}
	for _, code := range []string{"", "a%2Fb", strings.Repeat("a", 201)} {
		r.get(origin+"/created?state="+state+"&code="+code, http.StatusBadRequest)
	}
	contains(t, r.get(origin+"/created?state="+state+"&code=expired", http.StatusInternalServerError), "404")
	r.succeeded(r.get(redirect, http.StatusOK))
}

func TestReloadingGetsPastAnOutage(t *testing.T) {
	r := start(t, "")
	r.github.outages = 1
	redirect := r.register()
	failure := r.get(redirect, http.StatusInternalServerError)
	contains(t, failure, "502", "reload")
	r.succeeded(failure, r.get(redirect, http.StatusOK))
}

func TestAnOversizedAnswerIsRefused(t *testing.T) {
	github := startStandIn(t)
	github.code, github.key = "code", strings.Repeat("x", maxReplyBytes)
	_, err := Options{APIURL: github.URL + "/api/v3"}.convert(t.Context(), "code")
	refused(t, err, "over the limit of 1 MiB")
}

func TestCredentialsThatAppearMeanwhileAreKeptAndSoIsTheNewKey(t *testing.T) {
	r := start(t, "")
	redirect := r.register()
	earlier := settings.Credentials{AppID: 1, PrivateKey: "key", WebhookSecret: "secret"}
	must(t, settings.Save(r.dir, earlier))
	contains(t, r.get(redirect, http.StatusInternalServerError), "never overwrites")
	if stored, err := settings.Stored(r.dir); stored != earlier {
		t.Fatalf("overwritten: %v", err)
	}
	must(t, os.Remove(filepath.Join(r.dir, settings.CredentialsFile)))
	r.succeeded(r.get(redirect, http.StatusOK))
}

func TestRefusesBeforeAnAppCanBeCreated(t *testing.T) {
	r := start(t, "")
	taken := t.TempDir()
	file := filepath.Join(taken, settings.CredentialsFile)
	must(t, os.WriteFile(file, []byte("damaged"), 0o600))
	for dir, want := range map[string]string{taken: "never overwrites", filepath.Join(file, "bot"): "set SUREHAND_HOME", r.dir: "another setup is running"} {
		var printed strings.Builder
		refused(t, Run(t.Context(), r.options, dir, &printed), want)
		if printed.Len() > 0 {
			t.Errorf("%s: the page was offered", want)
		}
	}
}

func TestEndsWithoutAnApp(t *testing.T) {
	for want, end := range map[string]func(*running){
		"no App was stored": func(r *running) { r.stop() },
		"lacks the App's id, key or webhook secret": func(r *running) {
			r.github.secret = ""
			r.get(r.register(), http.StatusBadGateway)
		},
	} {
		r := start(t, "")
		end(r)
		_, err := r.wait()
		refused(t, err, want)
		if entries, _ := os.ReadDir(r.dir); len(entries) > 0 {
			t.Errorf("%s: files were left behind: %v", want, entries)
		}
	}
}
