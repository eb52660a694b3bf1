// Package apptest is a stand-in for GitHub as an App sees it, for tests. Each repository is a githubtest server, in
// front of which it checks the App's signature, makes installation tokens and delivers webhooks.
package apptest

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/surehand-dev/surehand/internal/githubtest"
	"github.com/surehand-dev/surehand/internal/openapitest"
	"github.com/surehand-dev/surehand/workflows"
)

// The App's id, the login under which it acts, and its webhook's secret.
const (
	AppID  = 4242
	Login  = "surehand[bot]"
	Secret = "the secret of the stand-in's webhook"
)

// Writer may write to every repository. All other people can only read.
const Writer = "writer"

const workflow = "on:\n  workflow_dispatch:\n    inputs:\n      task:\n        required: true\n"

var key = sync.OnceValue(func() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err) // only a bad size fails
	}
	return key
})

// Key returns the App's private key as PEM.
func Key() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key())})
}

// GitHub is a running stand-in, safe for concurrent use.
type GitHub struct {
	APIURL string

	t          testing.TB
	front      *githubtest.Server
	transport  *http.Transport
	delivering sync.WaitGroup

	mu           sync.Mutex
	repositories map[string]*Repository
	suspended    map[int64]bool
	tokens       map[string]*Token
	hook         string
	attempts     []attempt
	closed       bool
}

// Repository is one on which the App is installed. Server knows it by another name, which a workflow's jobs use.
type Repository struct {
	*githubtest.Server
	Name         string
	Installation int64

	github   *GitHub
	disabled bool
}

// New serves until the test ends, and checks the App's traffic against GitHub's OpenAPI description.
func New(t testing.TB) *GitHub {
	g := NewUnchecked(t)
	openapitest.Check(t, g.front)
	return g
}

// NewUnchecked is for tests with too much traffic to check.
func NewUnchecked(t testing.TB) *GitHub {
	g := &GitHub{t: t, front: newServer(t), transport: &http.Transport{MaxIdleConns: 256, MaxIdleConnsPerHost: 8},
		repositories: map[string]*Repository{}, suspended: map[int64]bool{}, tokens: map[string]*Token{}}
	g.APIURL = g.front.APIURL
	mux := http.NewServeMux()
	mux.Handle("POST /api/app/installations/{id}/access_tokens", asApp(g.createToken))
	mux.Handle("GET /api/app/hook/deliveries", asApp(g.listAttempts))
	mux.Handle("POST /api/app/hook/deliveries/{id}/attempts", asApp(g.redeliver))
	mux.HandleFunc("/api/repos/{owner}/{name}", g.forward)
	mux.HandleFunc("/api/repos/{owner}/{name}/", g.forward)
	mux.HandleFunc("POST /api/graphql", g.forward)
	g.front.Intercept(func(w http.ResponseWriter, r *http.Request, _ http.Handler) { mux.ServeHTTP(w, r) })
	t.Cleanup(func() {
		g.mu.Lock()
		g.closed = true
		g.mu.Unlock()
		g.delivering.Wait()
		g.transport.CloseIdleConnections()
	})
	return g
}

// lock returns the function that unlocks.
func (g *GitHub) lock() func() {
	g.mu.Lock()
	return g.mu.Unlock
}

func newServer(t testing.TB) *githubtest.Server {
	server, err := githubtest.NewServer(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return server
}

// Intercept is githubtest's, for all that the App sends.
func (g *GitHub) Intercept(middleware func(w http.ResponseWriter, r *http.Request, next http.Handler)) {
	g.front.Intercept(middleware)
}

// Install adds a repository, named OWNER/NAME, that has the workflow.
func (g *GitHub) Install(installation int64, name string) *Repository {
	return g.InstallWith(installation, name, map[string]string{workflows.WorkflowPath: workflow})
}

// InstallWith adds a repository that has only these files.
func (g *GitHub) InstallWith(installation int64, name string, files map[string]string) *Repository {
	r := &Repository{Server: newServer(g.t), Name: name, Installation: installation, github: g}
	if _, err := r.Commit("main", files); err != nil {
		g.t.Fatal(err)
	}
	r.SetRole(Writer, "write")
	defer g.lock()()
	g.repositories[name] = r
	return r
}

// DisableWorkflow plays a person who turns the workflow off.
func (r *Repository) DisableWorkflow() {
	defer r.github.lock()()
	r.disabled = true
}

// forward passes a request to its repository, if the token is good for that one.
func (g *GitHub) forward(w http.ResponseWriter, r *http.Request) {
	g.mu.Lock()
	token := g.tokenOf(r)
	var target *Repository
	if token != nil {
		target = token.repository(r.PathValue("owner"), r.PathValue("name"))
	}
	disabled := target != nil && target.disabled
	g.mu.Unlock()
	switch {
	case token == nil:
		Refuse(w, http.StatusUnauthorized, "Bad credentials")
	case target == nil:
		Refuse(w, http.StatusNotFound, "Not Found")
	case disabled && strings.HasSuffix(r.URL.Path, "/dispatches"):
		Refuse(w, http.StatusUnprocessableEntity, "Cannot trigger a 'workflow_dispatch' on a disabled workflow")
	default:
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", "Bearer "+token.inner[target])
		r.URL.Path, r.URL.RawPath = strings.Replace(r.URL.Path, target.Name, target.Repository, 1), ""
		target.ServeHTTP(w, r)
	}
}

// Refuse answers in the form of GitHub's errors.
func Refuse(w http.ResponseWriter, status int, message string) {
	githubtest.Answer(w, status, map[string]string{"message": message, "documentation_url": "https://docs.github.com/rest"})
}
