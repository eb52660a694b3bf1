package setup

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
)

// registration has the manifest's fields as GitHub documents them.
type registration struct {
	Name        string `json:"name"`
	URL         string `json:"url"`
	Description string `json:"description"`
	Hook        struct {
		URL string `json:"url"`
	} `json:"hook_attributes"`
	RedirectURL string            `json:"redirect_url"`
	Public      bool              `json:"public"`
	Events      []string          `json:"default_events"`
	Permissions map[string]string `json:"default_permissions"`
}

// standIn plays the page that registers an App, and the call that trades its code, once, for the key.
type standIn struct {
	*httptest.Server
	key, secret string

	sync.Mutex
	owner       string
	registered  registration
	state, code string
	conversions int
	outages     int // so many conversions fail first
}

var testKey = sync.OnceValue(func() string {
	key, _ := rsa.GenerateKey(rand.Reader, 2048)
	return string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))
})

func startStandIn(t *testing.T) *standIn {
	s := &standIn{key: testKey(), secret: rand.Text()}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /settings/apps/new", s.register)
	routes.HandleFunc("POST /organizations/{org}/settings/apps/new", s.register)
	routes.HandleFunc("POST /settings/apps", s.confirm)
	routes.HandleFunc("POST /api/v3/app-manifests/{code}/conversions", s.convert)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.Lock()
		defer s.Unlock()
		routes.ServeHTTP(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *standIn) register(w http.ResponseWriter, r *http.Request) {
	var m registration
	decoder := json.NewDecoder(strings.NewReader(r.PostFormValue("manifest")))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&m)
	if err == nil {
		err = m.validate()
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		return
	}
	s.owner, s.registered, s.state = r.PathValue("org"), m, r.URL.Query().Get("state")
	fmt.Fprintf(w, `<!doctype html><h1>%s</h1><form method="post" action="/settings/apps"><button>Create GitHub App</button></form>`, html.EscapeString(m.Name))
}

func (m registration) validate() error {
	for _, address := range []string{m.URL, m.Hook.URL, m.RedirectURL} {
		if u, err := url.Parse(address); err != nil || u.Host == "" || u.RawQuery != "" {
			return fmt.Errorf("%q is not a valid URL", address)
		}
	}
	if len([]rune(m.Name)) > 34 {
		return fmt.Errorf("the name %q is too long", m.Name)
	}
	for name, level := range m.Permissions {
		if !slices.Contains([]string{"actions", "contents", "issues", "metadata", "pull_requests"}, name) || level != "read" && level != "write" {
			return fmt.Errorf("%s: %s is no permission", name, level)
		}
	}
	needs := map[string]string{"issue_comment": "issues", "issues": "issues", "pull_request_review": "pull_requests",
		"pull_request_review_comment": "pull_requests", "workflow_run": "actions"}
	for _, event := range m.Events {
		if m.Permissions[needs[event]] == "" {
			return fmt.Errorf("the permissions do not cover the event %s", event)
		}
	}
	return nil
}

func (s *standIn) confirm(w http.ResponseWriter, r *http.Request) {
	s.code = rand.Text()
	http.Redirect(w, r, s.registered.RedirectURL+"?"+url.Values{"code": {s.code}, "state": {s.state}}.Encode(), http.StatusFound)
}

func (s *standIn) convert(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	switch {
	case s.outages > 0:
		s.outages--
		http.Error(w, `{"message": "Server Error"}`, http.StatusBadGateway)
	case s.code == "" || r.PathValue("code") != s.code || s.conversions > 0:
		http.Error(w, `{"message": "Not Found"}`, http.StatusNotFound)
	default:
		s.conversions++
		secret := "null"
		if s.secret != "" {
			secret = `"` + s.secret + `"`
		}
		w.WriteHeader(http.StatusCreated)
		fmt.Fprintf(w, `{"id": 4242, "slug": "renamed", "html_url": %q, "client_id": "Iv1.0", "client_secret": "unused-client-secret", "pem": %q, "webhook_secret": %s}`,
			s.URL+"/github-apps/renamed", s.key, secret)
	}
}
