//go:build ci

package openapitest_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/internal/githubtest"
	"github.com/surehand-dev/surehand/internal/openapitest"
)

// recorder keeps the failures that Check would give a test.
type recorder struct {
	testing.TB
	failures string
}

func (r *recorder) Errorf(format string, args ...any) { r.failures += fmt.Sprintf(format, args...) }

type exchange struct {
	name, method, path, body string
	status                   int // with reply, replaces the stand-in's answer
	reply, want              string
}

func TestCheck(t *testing.T) {
	if os.Getenv("GITHUB_OPENAPI") == "" {
		t.Fatal("set GITHUB_OPENAPI to generated/api.github.com.json of the npm package @octokit/openapi")
	}
	for _, test := range []exchange{
		{name: "right", method: "GET"},
		{name: "right with slashes", method: "GET", path: "/git/ref/heads/a/b"},
		{name: "missing member", method: "GET", status: 200, reply: `{"id": 1}`, want: "is missing"},
		{name: "wrong type", method: "GET", path: "/pulls", status: 200, reply: `{}`, want: "must be an array"},
		{name: "wrong status", method: "GET", status: 201, reply: `{}`, want: "status is not supported"},
		{name: "wrong body", method: "POST", path: "/pulls", body: `{"head": "a"}`, want: `"base" is missing`},
		{name: "wrong query", method: "GET", path: "/pulls?state=merged", want: `parameter "state"`},
		{name: "wrong path", method: "GET", path: "/pulls/1/nothing", want: "no such route"},
		{name: "wrong method", method: "PUT", path: "/pulls", want: "no such route"},
	} {
		var seen recorder
		t.Run(test.name, func(t *testing.T) {
			seen.TB = t
			test.run(t, &seen)
		})
		if (seen.failures == "") != (test.want == "") || !strings.Contains(seen.failures, test.want) {
			t.Errorf("%s: Check reported %q, want %q", test.name, seen.failures, test.want)
		}
	}
}

func (e exchange) run(t *testing.T, seen *recorder) {
	server, err := githubtest.NewServer(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	if e.status != 0 {
		server.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(e.status)
			fmt.Fprint(w, e.reply)
		})
	}
	openapitest.Check(seen, server)
	req, err := http.NewRequest(e.method, server.APIURL+"/repos/"+server.Repository+e.path, strings.NewReader(e.body))
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Authorization", "Bearer "+server.Token(map[string]string{"contents": "read", "pull-requests": "write"}))
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	resp.Body.Close()
}
