package apptest

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v4"

	"github.com/surehand-dev/surehand/internal/githubtest"
)

// Token is an installation token that was made.
type Token struct {
	Installation int64
	Repositories []string
	Permissions  map[string]string

	made, expires time.Time
	// inner has the token under which each repository's server knows this one.
	inner map[*Repository]string
}

// granted are the App's permissions.
var granted = map[string]string{"metadata": "read", "contents": "read", "actions": "write", "issues": "write", "pull_requests": "write"}

// Tokens returns all that were made, in no order.
func (g *GitHub) Tokens() (tokens []Token) {
	defer g.lock()()
	for _, token := range g.tokens {
		tokens = append(tokens, *token)
	}
	return tokens
}

// ExpireTokens ends all tokens before the time that was promised.
func (g *GitHub) ExpireTokens() {
	defer g.lock()()
	for _, token := range g.tokens {
		token.expires = time.Time{}
	}
}

// LagTokens answers with status, for this long after a token is made, its requests whose path holds part.
func (g *GitHub) LagTokens(lag time.Duration, status int, part string) {
	g.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		g.mu.Lock()
		token := g.tokenOf(r)
		g.mu.Unlock()
		if token != nil && time.Since(token.made) < lag && strings.Contains(r.URL.Path, part) {
			Refuse(w, status, http.StatusText(status))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// Suspend plays an owner who suspends an installation.
func (g *GitHub) Suspend(installation int64) {
	defer g.lock()()
	g.suspended[installation] = true
}

func credential(r *http.Request) (scheme, secret string) {
	scheme, secret, _ = strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.ToLower(scheme), secret
}

func (g *GitHub) tokenOf(r *http.Request) *Token {
	scheme, secret := credential(r)
	token := g.tokens[secret]
	if token == nil || scheme != "token" && scheme != "bearer" || time.Now().After(token.expires) || g.suspended[token.Installation] {
		return nil
	}
	return token
}

// repository returns one that the token is good for. GraphQL names none in its path, and gets any.
func (t *Token) repository(owner, name string) *Repository {
	for r := range t.inner {
		if owner == "" || r.Name == owner+"/"+name {
			return r
		}
	}
	return nil
}

// asApp demands a JSON Web Token that the App has signed.
func asApp(handle http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		scheme, secret := credential(r)
		var claims jwt.RegisteredClaims
		_, err := jwt.ParseWithClaims(secret, &claims, func(*jwt.Token) (any, error) { return &key().PublicKey, nil }, jwt.WithValidMethods([]string{"RS256"}))
		switch {
		case err != nil || scheme != "bearer" || claims.IssuedAt == nil || claims.ExpiresAt == nil:
			Refuse(w, http.StatusUnauthorized, "A JSON web token could not be decoded")
		case time.Until(claims.ExpiresAt.Time) > 10*time.Minute:
			Refuse(w, http.StatusUnauthorized, "'Expiration time' claim ('exp') is too far in the future")
		case claims.Issuer != strconv.Itoa(AppID):
			Refuse(w, http.StatusNotFound, "Integration not found")
		default:
			handle(w, r)
		}
	}
}

// createToken gives all repositories and all permissions unless fewer are asked for.
func (g *GitHub) createToken(w http.ResponseWriter, r *http.Request) {
	token := &Token{made: time.Now(), expires: time.Now().Add(time.Hour), inner: map[*Repository]string{}}
	if err := json.NewDecoder(r.Body).Decode(token); err != nil && err != io.EOF {
		Refuse(w, http.StatusBadRequest, "Problems parsing JSON")
		return
	}
	token.Installation, _ = strconv.ParseInt(r.PathValue("id"), 10, 64) // 0 is no installation
	if len(token.Permissions) == 0 {
		token.Permissions = maps.Clone(granted)
	}
	inWorkflowWords := map[string]string{}
	for name, level := range token.Permissions {
		if has := granted[name]; has != "write" && has != level {
			Refuse(w, http.StatusUnprocessableEntity, "The permissions requested are not granted to this installation.")
			return
		}
		inWorkflowWords[strings.ReplaceAll(name, "_", "-")] = level
	}
	defer g.lock()()
	installed := false
	for _, repository := range g.repositories {
		if repository.Installation != token.Installation {
			continue
		}
		installed = true
		if len(token.Repositories) == 0 || slices.Contains(token.Repositories, path.Base(repository.Name)) {
			token.inner[repository] = repository.TokenFor(Login, inWorkflowWords)
		}
	}
	switch {
	case !installed:
		Refuse(w, http.StatusNotFound, "Not Found")
	case g.suspended[token.Installation]:
		Refuse(w, http.StatusForbidden, "This installation has been suspended")
	case len(token.inner) < len(token.Repositories):
		Refuse(w, http.StatusUnprocessableEntity, "There is at least one repository that does not exist or is not accessible to the parent installation.")
	default:
		secret := fmt.Sprintf("ghs_%d_%s", AppID, rand.Text())
		g.tokens[secret] = token
		githubtest.Answer(w, http.StatusCreated, map[string]any{"token": secret, "expires_at": token.expires.UTC().Format(time.RFC3339), "permissions": token.Permissions})
	}
}
