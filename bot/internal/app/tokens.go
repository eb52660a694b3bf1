package app

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/google/go-github/v66/github"

	"github.com/surehand-dev/surehand/internal/remote"
)

const (
	tokenLife       = time.Hour
	firstTokenPause = 250 * time.Millisecond
)

// purpose is what a token may do. Until a writer has asked for something, only a token that reads is made.
type purpose int

const (
	reading purpose = iota
	watchingRuns
	talking
	dispatching
)

func (p purpose) permissions() *github.InstallationPermissions {
	read, write := new("read"), new("write")
	return [...]*github.InstallationPermissions{
		reading:      {Metadata: read, Contents: read},
		watchingRuns: {Actions: read},
		talking:      {Issues: write, PullRequests: write},
		dispatching:  {Actions: write},
	}[p]
}

// scope names a token.
type scope struct {
	installation int64
	owner, name  string
	purpose      purpose
}

// token makes and renews the token of one scope.
type token struct {
	*ghinstallation.Transport
	mu    sync.Mutex
	value string
	made  time.Time
}

// madeAt makes the token if that is due.
func (t *token) madeAt(ctx context.Context) (time.Time, error) {
	value, err := t.Token(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	if err == nil && value != t.value {
		t.value, t.made = value, time.Now()
	}
	return t.made, err
}

// token returns the scope's token, or a new one in place of rejected.
func (a *App) token(s scope, rejected *token) *token {
	a.minting.Lock()
	defer a.minting.Unlock()
	if cached, found := a.tokens.Get(s); found && cached != rejected {
		return cached
	}
	fresh := &token{Transport: ghinstallation.NewFromAppsTransport(a.signer(), s.installation)}
	fresh.InstallationTokenOptions = &github.InstallationTokenOptions{Repositories: []string{s.name}, Permissions: s.purpose.permissions()}
	a.tokens.Put(s, fresh, time.Now().Add(tokenLife))
	return fresh
}

// bearer sends requests with a scope's token. ghinstallation alone would keep a revoked one for up to an hour.
type bearer struct {
	app   *App
	scope scope
	// doubted, if set, makes a new token's 404 an answer, and is told of it.
	doubted *bool
}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	token := b.app.token(b.scope, nil)
	response, err := b.send(token, request)
	if err == nil && response.StatusCode == http.StatusUnauthorized {
		response.Body.Close()
		response, err = b.send(b.app.token(b.scope, token), request)
	}
	return response, explainToken(err)
}

// send tries again while a refusal may only mean that the token is too new. A refused request has done nothing.
func (b bearer) send(token *token, request *http.Request) (*http.Response, error) {
	made, err := token.madeAt(request.Context())
	if err != nil {
		return nil, err
	}
	known := made.Add(b.app.TokenLag)
	for pause := firstTokenPause; ; pause *= 2 {
		attempt, young := request.Clone(request.Context()), time.Now().Before(known)
		if request.GetBody != nil {
			attempt.Body, err = request.GetBody()
			if err != nil {
				return nil, err
			}
		}
		response, err := token.RoundTrip(attempt)
		if err != nil || !young || !slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound}, response.StatusCode) {
			return response, err
		}
		if b.doubted != nil && response.StatusCode == http.StatusNotFound {
			*b.doubted = true
			return response, nil
		}
		response.Body.Close()
		if err := remote.Sleep(request.Context(), min(pause, time.Until(known))); err != nil {
			return nil, err
		}
	}
}

// tokenError is GitHub's refusal to make a token. It does not unwrap, so that its 404 is not taken for a missing file.
type tokenError struct {
	status int
	words  string
}

func (e *tokenError) Error() string {
	advice := ""
	if e.status == http.StatusUnauthorized {
		advice = "; check the App's id and key, and this machine's clock"
	} else if e.status < http.StatusInternalServerError {
		advice = "; check that the App is installed on the repository, is not suspended, and has had its permissions accepted"
	}
	return fmt.Sprintf("GitHub gave the App no token (%d %s)%s", e.status, e.words, advice)
}

func explainToken(err error) error {
	failed, ok := errors.AsType[*ghinstallation.HTTPError](err)
	if !ok || failed.Response == nil {
		return err
	}
	defer failed.Response.Body.Close()
	_, words := answer(github.CheckResponse(failed.Response))
	return &tokenError{failed.Response.StatusCode, words}
}
