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

func TestFixedArgumentsTakeTheTypesOfTheSchema(t *testing.T) {
	const schema = `{"properties": {"q": {}, "bank": {"type": "string"}, "limit": {"anyOf": [{"type": "integer"}, {"type": "null"}]},
		"deep": {"type": "boolean"}, "tags": {"type": "array"}, "kind": {"$ref": "#/$defs/kind"}}}`
	with := map[string]string{"bank": "7", "limit": "5", "deep": "true", "tags": `["a"]`, "kind": "1"}
	memory := config.MemoryTool{Tool: "find", Argument: "q", With: with}
	tool, err := Tool{}.forMemory(memory, json.RawMessage(schema))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := tool.Arguments("2"), `{"bank":"7","deep":true,"kind":"1","limit":5,"q":"2","tags":["a"]}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for _, with["limit"] = range []string{"many", "1.5"} {
		if _, err := tool.forMemory(memory, json.RawMessage(schema)); err == nil || !strings.Contains(err.Error(), "as the argument limit") {
			t.Errorf("the limit %s gave %v", with["limit"], err)
		}
	}
}
