// Package httptool makes the calls of the tools that the config declares, HTTP requests and those of MCP servers, so that
// each takes effect at most once.
// It runs in the supervisor: the secret never enters the sandbox or the conversation.
package httptool

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/agent/mcptool"
	"github.com/surehand-dev/surehand/runner/internal/agent/tools"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/internal/secrets"
)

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
	// net/http would send a request twice by itself on a connection that was used before, and on HTTP/2 streams, so both are off.
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, Protocols: new(http.Protocols), MaxResponseHeaderBytes: 1 << 20}
	transport.Protocols.SetHTTP1(true)
	s := &Set{transport: transport, pause: 500 * time.Millisecond, asked: c.Ask.Tools}
	for _, declared := range c.Tools {
		secret, err := secrets.Read("the tool "+declared.Name, declared.Secret, getenv)
		if err != nil {
			return nil, err
		}
		declared.Method, declared.Seconds = cmp.Or(declared.Method, http.MethodPost), cmp.Or(declared.Seconds, 60)
		s.tools = append(s.tools, tool{declared, secret})
	}
	for _, server := range c.MCPServers {
		secret, err := secrets.Read("the MCP server "+server.Name, server.Secret, getenv)
		if err != nil {
			return nil, err
		}
		sender := tool{config.Tool{Headers: server.Headers, SecretHeader: server.SecretHeader}, secret}
		s.servers = append(s.servers, &mcptool.Client{Server: server, Secret: secret, Identify: sender.identify, HTTP: s.transport})
	}
	return s, nil
}

// orEmpty lets a nil Set be read.
func (s *Set) orEmpty() *Set { return cmp.Or(s, &Set{}) }

func (s *Set) index(name string) int {
	return slices.IndexFunc(s.orEmpty().tools, func(t tool) bool { return t.Name == name })
}

// Has reports whether a tool of this name is on offer to the agent.
func (s *Set) Has(name string) bool {
	return s.index(name) >= 0 || slices.ContainsFunc(s.offered(), func(t served) bool { return t.Name == name })
}

// Secrets returns the values that must be kept out of everything that is shown or stored. None is empty.
func (s *Set) Secrets() (values []string) {
	add := func(secret string) {
		if secret != "" && !slices.Contains(values, secret) {
			values = append(values, secret)
		}
	}
	for _, t := range s.orEmpty().tools {
		add(t.secret)
	}
	for _, server := range s.orEmpty().servers {
		add(server.Secret)
	}
	return values
}

// Definitions describes the tools to the model.
func (s *Set) Definitions() (definitions []model.Tool) {
	for _, t := range s.orEmpty().tools {
		definitions = append(definitions, model.Tool{Name: t.Name, Description: t.Description, Schema: tools.Schema(t.Parameters)})
	}
	for _, t := range s.offered() {
		definitions = append(definitions, model.Tool{Name: t.Name, Description: t.Description, Schema: t.Schema})
	}
	return definitions
}
