package netgate

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/surehand-dev/surehand/runner/hosts"
	"github.com/surehand-dev/surehand/runner/internal/workspace/netgate/registries"
	"github.com/surehand-dev/surehand/runner/text"
)

const maxTokenBytes = 64 << 10

var challengeField = text.Pattern(`(\w+)="([^"]*)"`)

// imageToken returns the token that a reply of an OCI registry asks for, or "". Those want one even for public images.
// The gate cannot tell an anonymous token from a stranger's, so it fetches its own. login is the registry's, or nil.
func (g *Gate) imageToken(p *phase, reply *http.Response, login *registries.Login) string {
	realm := realmOf(reply)
	if realm == nil {
		return ""
	}
	t, err := hosts.ParseAuthority(realm.Host, "443")
	if err != nil || p.effect.Match(t) {
		return ""
	}
	ctx := reply.Request.Context()
	way, err := g.route(ctx, p, t, false)
	if err != nil || way.effect {
		return ""
	}
	request := (&http.Request{Method: http.MethodGet, URL: realm, Header: http.Header{}}).WithContext(ctx)
	// The token goes to the host that named the realm, which must not gain by another registry's secret.
	if own := g.logins.For(t); own != nil && login != nil && own.Variable == login.Variable {
		request.Header.Set("Authorization", own.Authorization)
	}
	answer, err := g.send(p, way, request, nil)
	if err != nil {
		return ""
	}
	defer answer.Body.Close()
	var given struct {
		Token       string `json:"token"`
		AccessToken string `json:"access_token"`
	}
	_ = json.NewDecoder(io.LimitReader(answer.Body, maxTokenBytes)).Decode(&given) // without a token, the client sees the challenge
	return cmp.Or(given.Token, given.AccessToken)
}

// realmOf returns the address at which a challenge offers a token, or nil.
func realmOf(reply *http.Response) *url.URL {
	scheme, challenge, _ := strings.Cut(reply.Header.Get("WWW-Authenticate"), " ")
	if reply.StatusCode != http.StatusUnauthorized || !strings.EqualFold(scheme, "Bearer") || reply.Request.Method == http.MethodPost ||
		!strings.HasPrefix(reply.Request.URL.Path, "/v2/") {
		return nil
	}
	var realm *url.URL
	query := url.Values{}
	for _, field := range challengeField().FindAllStringSubmatch(challenge, -1) {
		switch name := strings.ToLower(field[1]); name {
		case "realm":
			realm, _ = url.Parse(field[2]) // it is then nil
		case "service", "scope":
			query.Add(name, field[2])
		}
	}
	if realm == nil || realm.Scheme != "https" {
		return nil
	}
	realm.RawQuery = strings.Trim(realm.RawQuery+"&"+query.Encode(), "&")
	return realm
}
