package model

import (
	"regexp"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/config/providers"
)

// Env is where keys and addresses come from.
type Env struct {
	Get func(string) string
	// Names lists the variables that are set, so that further keys can be found.
	Names []string
	// Subscription makes SubscriptionVariable the first of Anthropic's keys.
	Subscription bool
}

// Names drops the values from NAME=VALUE pairs.
func Names(environ []string) (names []string) {
	for _, pair := range environ {
		name, _, _ := strings.Cut(pair, "=")
		names = append(names, name)
	}
	return names
}

// Credential is a key that is set.
type Credential struct{ Provider, Variable, Key string }

// notKeys end the names of variables that other programs keep beside a key.
var notKeys = []string{"FILE", "PATH", "ID", "NAME", "URL", "ARN", "CMD", "COMMAND", "HELPER", "MS"}

// Credentials lists the keys by provider: its own variable, then those with a suffix such as _2 or _WORK.
// A key that is set twice counts once.
func (e Env) Credentials() (all []Credential) {
	for i := range known {
		all = append(all, known[i].credentials(e)...)
	}
	return all
}

func (p *provider) credentials(env Env) (found []Credential) {
	if p.KeyVariable == "" {
		return nil
	}
	further := slices.DeleteFunc(slices.Clone(env.Names), func(name string) bool {
		return !strings.HasPrefix(name, p.KeyVariable+"_") || slices.Contains(notKeys, strings.ToUpper(name[strings.LastIndex(name, "_")+1:]))
	})
	slices.Sort(further)
	names := append([]string{p.KeyVariable}, further...)
	if env.Subscription && p.Name == "anthropic" {
		names = append([]string{SubscriptionVariable}, names...)
	}
	for _, name := range names {
		key := trim(env.Get(name))
		if key != "" && !slices.ContainsFunc(found, func(c Credential) bool { return c.Key == key }) {
			found = append(found, Credential{p.Name, name, key})
		}
	}
	return found
}

// KeySource is a provider that takes a key.
type KeySource struct {
	Provider, Variable string
	// Page is where to get a key, and DefaultModel is PROVIDER/NAME. A server of one's own has neither.
	Page, DefaultModel string
}

// KeySources lists them in the order of the default pool.
func KeySources() (all []KeySource) {
	for _, p := range providers.WithKeys() {
		source := KeySource{Provider: p.Name, Variable: p.KeyVariable, Page: p.KeyPage}
		if p.DefaultModel != "" {
			source.DefaultModel = p.Name + "/" + p.DefaultModel
		}
		all = append(all, source)
	}
	return all
}

// KeySourceNamed takes a provider, or a variable that Env.Credentials would read, in any letter case.
func KeySourceNamed(name string) (source KeySource, found bool) {
	name = strings.ToUpper(trim(name))
	alone := Env{Names: []string{name}, Get: func(variable string) string { return map[string]string{name: "set"}[variable] }}
	credentials := alone.Credentials()
	for _, source := range KeySources() {
		if strings.EqualFold(source.Provider, name) {
			return source, true
		}
		if len(credentials) == 1 && credentials[0].Provider == source.Provider && regexp.MustCompile(`^\w{1,50}$`).MatchString(name) {
			source.Variable = name
			return source, true
		}
	}
	return KeySource{}, false
}
