package apptest_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/google/go-github/v66/github"

	"github.com/surehand-dev/surehand/bot/internal/apptest"
)

func TestRefusesWhatGitHubRefuses(t *testing.T) {
	g := apptest.New(t)
	g.Install(1, "example/one")
	g.Install(1, "example/two")
	g.Install(2, "other/three")
	signer := func(id int64) *ghinstallation.AppsTransport {
		transport, err := ghinstallation.NewAppsTransport(http.DefaultTransport, id, apptest.Key())
		if err != nil {
			t.Fatal(err)
		}
		transport.BaseURL = g.APIURL
		return transport
	}
	want := func(as http.RoundTripper, request, body string, status int) {
		t.Helper()
		method, path, _ := strings.Cut(request, " ")
		r, _ := http.NewRequest(method, g.APIURL+path, strings.NewReader(body))
		r.Header.Set("Content-Type", "application/json")
		response, err := as.RoundTrip(r)
		if err != nil {
			t.Fatal(err)
		}
		if response.Body.Close(); response.StatusCode != status {
			t.Errorf("%s %s: got %d, want %d", request, body, response.StatusCode, status)
		}
	}
	const mint = "POST /app/installations/1/access_tokens"
	app := signer(apptest.AppID)
	want(http.DefaultTransport, mint, "{}", 401)
	want(signer(7), mint, "{}", 404)
	want(app, "POST /app/installations/3/access_tokens", "{}", 404)
	want(app, mint, `{"repositories": ["three"]}`, 422)
	want(app, mint, `{"permissions": {"contents": "write"}}`, 422)
	want(app, "GET /repos/example/one", "", 401)

	narrow := ghinstallation.NewFromAppsTransport(app, 1)
	narrow.InstallationTokenOptions = &github.InstallationTokenOptions{Repositories: []string{"one"}, Permissions: &github.InstallationPermissions{Issues: new("read")}}
	want(narrow, "GET /repos/example/one", "", 200)
	want(narrow, "GET /repos/example/two", "", 404)
	want(narrow, "GET /repos/example/one/git/ref/heads/main", "", 403)
	want(narrow, "GET /app/hook/deliveries", "", 401)
	g.ExpireTokens()
	want(narrow, "GET /repos/example/one", "", 401)
}
