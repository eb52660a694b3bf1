// Package registries holds the secrets of the config's registries, and takes them out of what a server sends back.
package registries

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/hosts"
	"github.com/surehand-dev/surehand/runner/internal/secrets"
)

// minSecretBytes keeps a common word from being masked in every package that has it.
const minSecretBytes = 8

// Login is the secret for one host and port.
type Login struct {
	Target hosts.Target
	// Variable is where it came from.
	Variable string
	// User is empty for a token, which is then the Password.
	User, Password string
	// Authorization is the value of that header.
	Authorization string
}

// Logins are those of one leg.
type Logins []Login

// Read takes a checked config. Its error names a secret that is not set. Commands on the host pass no gate, so they need none.
func Read(c config.Config, getenv func(string) string) (logins Logins, err error) {
	if c.Image == config.Host {
		return nil, nil
	}
	for _, registry := range c.Registries {
		secret, err := secrets.Read("the registry "+registry.Host, registry.Secret, getenv)
		if err != nil {
			return nil, err
		}
		login := loginOf(secret)
		if (Logins{login}).Secrets() == nil {
			return nil, fmt.Errorf("the secret %s is too short: set it to a token or to USER:PASSWORD, of at least %d characters", registry.Secret, minSecretBytes)
		}
		login.Target, login.Variable = registry.Target(), registry.Secret
		logins = append(logins, login)
	}
	return logins, nil
}

// loginOf takes TOKEN, USER:PASSWORD, or a header's whole value.
func loginOf(secret string) Login {
	scheme, value, _ := strings.Cut(secret, " ")
	value = strings.TrimSpace(value)
	switch strings.ToLower(scheme) {
	case "bearer", "token":
		return Login{Password: value, Authorization: secret}
	case "basic":
		pair, _ := base64.StdEncoding.DecodeString(value) // the registry refuses what is no pair
		user, password, _ := strings.Cut(string(pair), ":")
		return Login{User: user, Password: password, Authorization: secret}
	}
	if user, password, isPair := strings.Cut(secret, ":"); isPair {
		return Login{User: user, Password: password, Authorization: "Basic " + base64.StdEncoding.EncodeToString([]byte(secret))}
	}
	return Login{Password: secret, Authorization: "Bearer " + secret}
}

// For returns nil unless t is exactly a registry's host and port.
func (ls Logins) For(t hosts.Target) *Login {
	if i := slices.IndexFunc(ls, func(l Login) bool { return l.Target == t }); i >= 0 {
		return &ls[i]
	}
	return nil
}

// Secrets returns the values that must be kept out of everything that is shown or stored, the longest first.
func (ls Logins) Secrets() []string {
	var values []string
	for _, l := range ls {
		_, encoded, _ := strings.Cut(l.Authorization, " ")
		private := l.Password
		if private == "" || private == "x-oauth-basic" { // some servers take a token as the user's name
			private = l.User
		}
		values = append(values, strings.TrimRight(strings.TrimSpace(encoded), "="), private)
		if l.User != "" {
			values = append(values, l.User+":"+l.Password)
		}
	}
	return secrets.Spellings(slices.DeleteFunc(values, func(value string) bool { return len(value) < minSecretBytes })...)
}
