// Package httptool makes the calls of the tools that the config declares, HTTP requests and those of MCP servers, so that
// each takes effect at most once.
// It runs in the supervisor: the secret never enters the sandbox or the conversation.
package httptool

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/agent/mcptool"
	"github.com/surehand-dev/surehand/runner/internal/model"
)

const maxSecretBytes = 16 << 10

// Set is the declared tools, with their secrets. A nil Set has no tools.
type Set struct {
	tools     []tool
	transport *http.Transport
	// pause is the wait before the second try. It doubles.
	pause time.Duration

	// served holds the tools of those servers that are connected, and asked is the config's ask.tools.
	servers []*mcptool.Client
	served  []served
	asked   []string
}

type tool struct {
	config.Tool
	secret string
}

// Declared reads the secrets of a checked config's tools and servers, and connects to none yet. Its error names a
// secret that is not set.
func Declared(c config.Config, getenv func(string) string) (*Set, error) {
	s := &Set{transport: newTransport(), pause: 500 * time.Millisecond, asked: c.Ask.Tools}
	for _, declared := range c.Tools {
		secret, err := readSecret("the tool "+declared.Name, declared.Secret, getenv)
		if err != nil {
			return nil, err
		}
		declared.Method, declared.Seconds = cmp.Or(declared.Method, http.MethodPost), cmp.Or(declared.Seconds, 60)
		s.tools = append(s.tools, tool{declared, secret})
	}
	for _, server := range c.MCPServers {
		secret, err := readSecret("the MCP server "+server.Name, server.Secret, getenv)
		if err != nil {
			return nil, err
		}
		sender := tool{config.Tool{Headers: server.Headers, SecretHeader: server.SecretHeader}, secret}
		s.servers = append(s.servers, &mcptool.Client{Server: server, Secret: secret, HTTP: serverTransport{sender, s.transport}})
	}
	return s, nil
}

func readSecret(owner, variable string, getenv func(string) string) (string, error) {
	if variable == "" {
		return "", nil
	}
	secret := strings.TrimSpace(getenv(variable))
	if secret == "" {
		return "", fmt.Errorf("%s needs the secret %[2]s, which is not set: export it, or on GitHub store it as a "+
			"repository secret and add `%[2]s: ${{ secrets.%[2]s }}` to the env of the workflow's run step", owner, variable)
	}
	if len(secret) > maxSecretBytes || strings.ContainsFunc(secret, unicode.IsControl) {
		return "", fmt.Errorf("the secret %s cannot go in a header: set it to one line of up to %d KiB", variable, maxSecretBytes>>10)
	}
	return secret, nil
}

func (s *Set) all() []tool {
	if s == nil {
		return nil
	}
	return s.tools
}

func (s *Set) index(name string) int {
	return slices.IndexFunc(s.all(), func(t tool) bool { return t.Name == name })
}

// Has reports whether a tool of this name is on offer to the agent.
func (s *Set) Has(name string) bool {
	return s.index(name) >= 0 || slices.ContainsFunc(s.offered(), func(t served) bool { return t.Name == name })
}

// Secrets returns the values that must be kept out of everything that is shown or stored. None is empty.
func (s *Set) Secrets() (values []string) {
	if s == nil {
		return nil
	}
	add := func(secret string) {
		if secret != "" && !slices.Contains(values, secret) {
			values = append(values, secret)
		}
	}
	for _, t := range s.tools {
		add(t.secret)
	}
	for _, server := range s.servers {
		add(server.Secret)
	}
	return values
}

// Definitions describes the tools to the model.
func (s *Set) Definitions() (definitions []model.Tool) {
	for _, t := range s.all() {
		definitions = append(definitions, model.Tool{Name: t.Name, Description: t.Description, Schema: t.schema()})
	}
	for _, t := range s.offered() {
		definitions = append(definitions, model.Tool{Name: t.Name, Description: t.Description, Schema: t.Schema})
	}
	return definitions
}

type property struct {
	Type        string   `json:"type"`
	Description string   `json:"description,omitempty"`
	Enum        []string `json:"enum,omitempty"`
}

// schema keeps the parameters in the config's order.
func (t tool) schema() json.RawMessage {
	properties, required := []string{}, []string{}
	for _, p := range t.Parameters {
		properties = append(properties, toJSON(p.Name)+":"+toJSON(property{p.Type, p.Description, p.Choices}))
		if !p.Optional {
			required = append(required, p.Name)
		}
	}
	return fmt.Appendf(nil, `{"type":"object","properties":{%s},"required":%s}`, strings.Join(properties, ","), toJSON(required))
}

// toJSON takes only types that always encode.
func toJSON[T string | []string | property](value T) string {
	data, _ := json.Marshal(value)
	return string(data)
}
