package app

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/google/go-github/v66/github"
)

const tokenLife = time.Hour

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

// token returns the scope's token, or a new one in place of rejected.
func (a *App) token(s scope, rejected *ghinstallation.Transport) *ghinstallation.Transport {
	a.minting.Lock()
	defer a.minting.Unlock()
	if held, found := a.tokens.Get(s); found && held != rejected {
		return held
	}
	transport := ghinstallation.NewFromAppsTransport(a.signer(), s.installation)
	transport.InstallationTokenOptions = &github.InstallationTokenOptions{Repositories: []string{s.name}, Permissions: s.purpose.permissions()}
	a.tokens.Put(s, transport, time.Now().Add(tokenLife))
	return transport
}

// bearer sends requests with a scope's token. ghinstallation alone would keep a revoked one for up to an hour.
type bearer struct {
	app   *App
	scope scope
}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	token := b.app.token(b.scope, nil)
	response, err := token.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusUnauthorized {
		return response, explainToken(err)
	}
	response.Body.Close()
	again := request.Clone(request.Context())
	if request.GetBody != nil {
		if again.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	response, err = b.app.token(b.scope, token).RoundTrip(again)
	return response, explainToken(err)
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
