// Package githubtest is a stand-in for GitHub, for tests and demos. It serves
// one private repository on the loopback interface: real git over HTTP, the
// REST and GraphQL calls that Surehand makes, and the Actions artifact service.
// It refuses what GitHub refuses, in GitHub's words. It needs git on the PATH.
package githubtest

import (
	"crypto/rand"
	"fmt"
	"maps"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

const (
	owner         = "example"
	repoName      = "project"
	fullName      = owner + "/" + repoName
	defaultBranch = "main"
	botLogin      = "github-actions[bot]"
	apiPrefix     = "/api"
)

// Server is a running stand-in. Its methods are safe for concurrent use, also
// from inside a function given to Intercept.
type Server struct {
	URL        string // the value for GITHUB_SERVER_URL
	APIURL     string // the value for GITHUB_API_URL; GraphQL is at APIURL + "/graphql"
	Repository string // "example/project"
	GitDir     string // the bare repository; changes made directly in it pass no hook

	http    *http.Server
	started time.Time

	mu             sync.Mutex
	handler        http.Handler
	tokens         map[string]permissions
	logins         map[string]string // by token
	roles          map[string]string
	teams          []string
	requests       int
	pullsForbidden bool
	draftsRefused  bool
	rateUsed       int
	rateReset      time.Time
	lastID         int64
	topics         []*topic
	reviews        []*review
	reactions      map[int64][]reaction // by the id of what was reacted to
	checks         []*checkRun
	diffs          map[string][]hunk
	comments       []*comment
	runs           map[int64]*workflowRun
	artifacts      []*artifact
	storage        storage
	signed         map[string]signedURL
	dispatches     []Dispatch
	secrets        map[bool][]string // by whether the organization shares them
}

// NewServer creates an empty repository under dir, with the default branch
// main, and serves it until Close.
func NewServer(dir string) (*Server, error) {
	gitDir, err := filepath.Abs(filepath.Join(dir, owner, repoName+".git"))
	if err != nil {
		return nil, err
	}
	s := &Server{
		Repository: fullName,
		GitDir:     gitDir,
		started:    time.Now(),
		tokens:     map[string]permissions{},
		logins:     map[string]string{},
		reactions:  map[int64][]reaction{},
		diffs:      map[string][]hunk{},
		roles:      map[string]string{},
		runs:       map[int64]*workflowRun{},
		signed:     map[string]signedURL{},
		secrets:    map[bool][]string{},
		lastID:     1 << 33, // GitHub's ids no longer fit in 32 bits
	}
	if err := s.initRepository(); err != nil {
		return nil, fmt.Errorf("create the stand-in's repository: %w", err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s.URL = "http://" + listener.Addr().String()
	s.APIURL = s.URL + apiPrefix

	mux := http.NewServeMux()
	s.routeGit(mux)
	s.routeREST(mux)
	s.routeResults(mux)
	s.routeBlobs(mux)
	mux.HandleFunc("GET /logs/{signature}", s.serveLog)
	s.handler = mux
	s.http = &http.Server{Handler: http.HandlerFunc(s.serve), ReadHeaderTimeout: time.Minute}
	go func() { _ = s.http.Serve(listener) }() // Serve only ever reports that Close was called
	return s, nil
}

// Close stops the server and drops its connections. The repository stays on disk.
func (s *Server) Close() {
	s.http.Close()
}

// Intercept puts middleware in front of all traffic: REST, git and artifacts.
// The one added last sees a request first. It may answer by itself, call next,
// or both; panic(http.ErrAbortHandler) drops the connection.
func (s *Server) Intercept(middleware func(w http.ResponseWriter, r *http.Request, next http.Handler)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	next := s.handler
	s.handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { middleware(w, r, next) })
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	handler := s.handler
	s.mu.Unlock()
	handler.ServeHTTP(w, r)
}

// Token returns a new token that acts as github-actions[bot]. The permissions
// are written as in a workflow, such as {"contents": "write"}.
func (s *Server) Token(permissions map[string]string) string {
	return s.TokenFor(botLogin, permissions)
}

// TokenFor returns a new token of an App, whose login ends in "[bot]", or of a person.
func (s *Server) TokenFor(login string, permissions map[string]string) string {
	token := "ghp_"
	if isBot(login) {
		token = "ghs_"
	}
	token += (rand.Text() + rand.Text())[:36]
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tokens[token], s.logins[token] = maps.Clone(permissions), login
	return token
}

func isBot(login string) bool { return strings.HasSuffix(login, "[bot]") }

// Requests counts the REST and GraphQL requests so far. Git and storage are not counted, as in GitHub's rate limit.
func (s *Server) Requests() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests
}

// SetRole gives a person the role admin, maintain, write, triage or read, or a
// custom one written as NAME:BASE. People who were given none have read.
func (s *Server) SetRole(login, role string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.roles[strings.ToLower(login)] = role
}

// AllowPullRequests is the repository setting that lets Actions create pull
// requests. It is on at first.
func (s *Server) AllowPullRequests(allow bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pullsForbidden = !allow
}

// AllowDrafts says whether the repository's plan has draft pull requests. It
// is on at first.
func (s *Server) AllowDrafts(allow bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.draftsRefused = !allow
}

func (s *Server) newID() int64 {
	s.lastID++
	return s.lastID
}

// permissions maps a scope, such as contents, to read or write.
type permissions map[string]string

// allow reports whether a need such as "contents=read" is met.
func (p permissions) allow(need string) bool {
	scope, level, _ := strings.Cut(need, "=")
	return need == "metadata=read" || p[scope] == "write" || p[scope] == level
}
