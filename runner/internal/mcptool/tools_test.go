package mcptool

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/surehand-dev/surehand/runner/config"
)

func TestFacts(t *testing.T) {
	for reply, want := range map[string]string{
		"one\r\n\r\ntwo":                               "one\r|two",
		`["one", {"id": 2}]`:                           `one|{"id":2}`,
		`{"total": 2, "hits": ["a", "b"]}`:             "a|b",
		`{"text": "one", "tags": ["a"]}`:               `{"text":"one","tags":["a"]}`,
		`{"entities": [], "relations": []}`:            "",
		`{"query": "q", "hits": [{"a": 1}, {"b": 2}]}`: `{"a":1}|{"b":2}`,
		`{"limit": 5}`:                                 `{"limit":5}`,
	} {
		if got := strings.Join(Facts([]string{reply}), "|"); got != want {
			t.Errorf("%s gave %q, want %q", reply, got, want)
		}
	}
}

func TestNamesAndSchemasSuitEveryProvider(t *testing.T) {
	long := strings.Repeat("größe/", 20)
	if a, b := nameFor("s", long+"a"), nameFor("s", long+"b"); a == b || len(a) != maxNameBytes || !strings.HasPrefix(a, "s__gr__e_") {
		t.Errorf("got %q and %q", a, b)
	}
	served := &mcp.Tool{Name: "a", InputSchema: json.RawMessage(`{"$schema":"x","anyOf":[{"required":["b"]}]}`)}
	if tool, err := describe(config.MCPServer{Name: "s"}, served, Effect); err != nil || string(tool.Schema) != `{"properties":{},"type":"object"}` {
		t.Errorf("got %s, %v", tool.Schema, err)
	}
}
