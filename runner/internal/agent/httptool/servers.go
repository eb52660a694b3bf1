package httptool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/internal/agent/mcptool"
)

const (
	// maxServed keeps all tools together under the 128 that providers take.
	maxServed           = 64
	maxDescriptionRunes = 2000
)

// served is a tool of an MCP server.
type served struct {
	mcptool.Tool
	client *mcptool.Client
}

type serverTransport struct {
	sender tool
	next   *http.Transport
}

func (t serverTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	t.sender.identify(request.Header)
	return t.next.RoundTrip(request)
}

// Connect adds the tools of the MCP server with this name to the set, and returns them.
func (s *Set) Connect(ctx context.Context, name string) ([]mcptool.Tool, error) {
	client := s.servers[slices.IndexFunc(s.servers, func(c *mcptool.Client) bool { return c.Server.Name == name })]
	tools, err := client.Tools(ctx)
	if errors.As(err, new(mcptool.Unreachable)) {
		return nil, fault.WithFix(fmt.Errorf("the MCP server %s cannot be reached (%s)", name, s.brief(err.Error(), 400)),
			"start it, or correct its url, command or secret in the config")
	} else if err != nil {
		cause, fix := fault.CauseAndFix(err)
		return nil, fault.WithFix(fmt.Errorf("the MCP server %s %s", name, s.brief(cause, 1000)), s.brief(fix, 1000))
	}
	if len(s.served)+len(tools) > maxServed {
		return nil, fault.WithFix(fmt.Errorf("the MCP server %s brings the servers' tools to %d, past the limit of %d", name, len(s.served)+len(tools), maxServed),
			"list those that the agent needs under `tools`")
	}
	var names []string
	for _, tool := range tools {
		tool.Description = fmt.Sprintf("From the MCP server %s, in its words: %s", name, s.brief(tool.Description, maxDescriptionRunes))
		tool.Schema = json.RawMessage(s.withoutSecrets(string(tool.Schema)))
		if !json.Valid(tool.Schema) {
			tool.Schema = json.RawMessage(`{"type":"object","properties":{}}`)
		}
		s.served, names = append(s.served, served{tool, client}), append(names, tool.Name)
	}
	// Nobody would notice a rule that never asks.
	for _, asked := range s.asked {
		if strings.HasPrefix(asked, name+"__") && !slices.Contains(names, asked) {
			return nil, fault.WithFix(fmt.Errorf("the MCP server %s offers no %s, which ask.tools lists", name, asked),
				fmt.Sprintf("use one of [%s]", strings.Join(names, ", ")))
		}
	}
	return tools, nil
}

// Close disconnects from all servers.
func (s *Set) Close() {
	if s == nil {
		return
	}
	for _, client := range s.servers {
		client.Close()
	}
}

// offered leaves out the tools that retain, which are not the agent's to call.
func (s *Set) offered() []served {
	if s == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.served), func(t served) bool { return t.Role == mcptool.Retain })
}
