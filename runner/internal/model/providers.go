package model

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/surehand-dev/surehand/internal/remote"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/config/providers"
	"github.com/surehand-dev/surehand/runner/internal/model/prices"
)

// provider is a row of the table, with the code that speaks its wire.
type provider struct {
	providers.Provider
	wire wire
}

var known = func() (all []provider) {
	wires := []wire{providers.Chat: chatWire{}, providers.Messages: messagesWire{}, providers.Responses: responsesWire{}}
	for _, p := range providers.All {
		all = append(all, provider{p, wires[p.Wire]})
	}
	return all
}()

// newClient checks an entry without contacting anyone. A model that is only PROVIDER is that provider's default. The
// entry's base URL receives the key, so the caller decides who may set it. An empty variable is the provider's own.
func newClient(entry config.Model, variable string, getenv func(string) string) (*client, error) {
	p, name, err := resolve(entry.Model)
	if err != nil {
		return nil, err
	}
	name = cmp.Or(name, p.DefaultModel)
	if name == "" {
		return nil, fmt.Errorf("%s has no default model: name one, as in %[1]s/NAME", p.Name)
	}
	if len(name) > 200 || strings.ContainsFunc(name, unicode.IsControl) {
		return nil, fmt.Errorf("the model name %.60q is not valid: use one line of at most 200 bytes", name)
	}
	var key string
	variable = cmp.Or(variable, p.KeyVariable)
	if variable != "" {
		key = trim(getenv(variable))
	}
	if key == "" && !p.KeyOptional {
		return nil, fmt.Errorf("%s/%s needs a key: set %s", p.Name, name, variable)
	}
	if strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return nil, fmt.Errorf("%s holds a line break or another character that no key has: set it to the key alone", variable)
	}
	endpoint, err := p.endpoint(entry, getenv)
	if err != nil {
		return nil, err
	}
	if entry.Context < 0 {
		return nil, fmt.Errorf("the context size %d is negative: give the model's window in tokens", entry.Context)
	}
	return &client{
		provider: p, model: name, key: key, keyVariable: variable, endpoint: endpoint,
		window: cmp.Or(entry.Context, prices.Lookup(p.Name+"/"+name).Context, p.defaultWindow(getenv)),
		stall:  stallLimit, sleep: remote.Sleep, refused: map[[sha256.Size]byte]bool{},
	}, nil
}

func resolve(model string) (*provider, string, error) {
	prefix, name, _ := strings.Cut(trim(model), "/")
	for i, p := range known {
		if strings.EqualFold(p.Name, trim(prefix)) {
			return &known[i], trim(name), nil
		}
	}
	return nil, "", fmt.Errorf("unknown provider %.60q: write the model as PROVIDER/NAME, with one of %s",
		prefix, strings.Join(providers.Names(), ", "))
}

func noKeyError() error {
	var variables []string
	for _, p := range known {
		if p.DefaultModel != "" {
			variables = append(variables, p.KeyVariable)
		}
	}
	return fmt.Errorf("no model key is set: set one of %s, or name a model as ollama/NAME, or as compat/NAME with a base URL",
		strings.Join(variables, ", "))
}

func (p *provider) defaultWindow(getenv func(string) string) int {
	if p.WindowVariable != "" {
		if tokens, err := strconv.Atoi(trim(getenv(p.WindowVariable))); err == nil && tokens > 0 {
			return tokens
		}
	}
	return p.Window
}

// trim removes what pasting adds: white space and a byte order mark.
func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
}
