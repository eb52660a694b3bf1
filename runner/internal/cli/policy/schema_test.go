package policy

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/surehand-dev/surehand/runner/config"
)

type node struct {
	Properties  map[string]node
	Items       *node
	AnyOf       []node
	Definitions map[string]node
	Additional  json.RawMessage `json:"additionalProperties"`
}

// The parser lists the keys that it knows when it meets one that is like none of them.
func compareKeys(t *testing.T, n node, document string) (mappings int) {
	for _, choice := range n.AnyOf {
		mappings += compareKeys(t, choice, document)
	}
	if n.Items != nil {
		mappings += compareKeys(t, *n.Items, strings.Replace(document, "HERE", "[HERE]", 1))
	}
	if named := (node{}); json.Unmarshal(n.Additional, &named) == nil {
		mappings += compareKeys(t, named, strings.Replace(document, "HERE", "{name: HERE}", 1))
	}
	if n.Properties == nil {
		return mappings
	}
	_, err := config.Parse("c.yml", []byte(strings.Replace(document, "HERE", "{zzzzzzzzzzzz: 1}", 1)))
	if want := "use one of " + strings.Join(slices.Sorted(maps.Keys(n.Properties)), ", "); err == nil || !strings.HasSuffix(err.Error(), want) {
		t.Errorf("in %s the schema says %q, and the parser %v", document, want, err)
	}
	for key, value := range n.Properties {
		mappings += compareKeys(t, value, strings.Replace(document, "HERE", "{"+key+": HERE}", 1))
	}
	return mappings + 1
}

func TestTheSchemaHasTheParsersKeys(t *testing.T) {
	var root node
	if err := json.Unmarshal([]byte(Schema), &root); err != nil {
		t.Fatal(err)
	}
	compareKeys(t, root.Definitions["control"], "controls: [HERE]")
	compareKeys(t, root.Definitions["mcp_server"], "mcp_servers: [HERE]")
	if mappings := compareKeys(t, root, "HERE") + compareKeys(t, root.Definitions["preset"], "presets: {cheap: HERE}"); mappings < 13 {
		t.Errorf("only %d mappings were compared", mappings)
	}
}

func TestTheSchemaAgreesWithTheParser(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile("surehand.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	documents := map[string]bool{
		"models: anthropic/m\nsetup: make\nask: {classes: remote}":               true,
		"models: [{model: compat/m, price: {input: 1, output: 2}}]\nenv: {A: 1}": true,
		"acept: make": false, "ask: {classes: [remot]}": false, "budget: {task_usd: 0}": false, "models: [gpt]": false,
		"models: [{model: compat/m, price: {input: 1}}]": false, "tools: [{name: a}]": false, "version: 2": false,
		"mcp_servers: {name: a, command: b, recall: {tool: c, argument: d}}": true, "mcp_servers: [{name: a}]": false,
	}
	examples, _ := filepath.Glob("../../../../examples/configs/*.yml")
	for _, path := range examples {
		text, err := os.ReadFile(path)
		documents[string(text)] = err == nil
	}
	for document, want := range documents {
		data, err := yaml.YAMLToJSON([]byte(document))
		if err != nil {
			t.Fatal(err)
		}
		value, _ := jsonschema.UnmarshalJSON(strings.NewReader(string(data)))
		_, parsed := config.Parse("c.yml", []byte(document))
		if checked := schema.Validate(value); (checked == nil) != want || (parsed == nil) != want {
			t.Errorf("%s\nThe schema says %v, and the parser %v", document, checked, parsed)
		}
	}
}
