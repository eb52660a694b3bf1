package config

import (
	"reflect"
	"strings"
	"testing"
)

func TestServersAreReadAndReplacedWhole(t *testing.T) {
	own, err := Parse("c.yml", []byte("mcp_servers:\n- {name: Notes, command: [node, /srv/notes.js], recall: {tool: findFacts, argument: query, with: {bank: 7}}}\n"+
		"- {name: tracker, url: \"https://own.example.com\", secret: SUREHAND_SECRET_A}\nask: {tools: Notes__findFacts}"))
	if err != nil {
		t.Fatal(err)
	}
	repository, err := ParseRepository("c.yml", []byte("mcp_servers:\r\n  name: tracker\r\n  url: https://example.com/mcp\r\n  read_only: search\r\n  tools: []\r\n"))
	want := []MCPServer{{Name: "tracker", URL: "https://example.com/mcp", ReadOnly: []string{"search"}, Tools: []string{}},
		{Name: "notes", Command: []string{"node", "/srv/notes.js"}, Recall: MemoryTool{"findFacts", "query", map[string]string{"bank": "7"}}}}
	if got := repository.Over(own); err != nil || got.Check() != nil || !reflect.DeepEqual(got.MCPServers, want) {
		t.Errorf("got %+v, %v, %v", got.MCPServers, err, got.Check())
	}
}

func TestServerErrors(t *testing.T) {
	const web = "name: a\n  url: https://example.com\n  "
	for text, want := range map[string]string{
		"name: a":                                  "either url or command",
		web + "command: b":                         "either url or command",
		"name: a\n  command: [node, a.js]":         "cannot start a program",
		"name: a\n  command: node a.js":            "no shell reads this",
		"name: a\n  command: ./serve":              "absolute path",
		"name: a__b\n  url: x":                     "not a server's name",
		"name: a\n  url: https://example.com/{id}": "no parameters",
		web + "\n- " + web:                         "two servers",
		web + "secret: GITHUB_TOKEN":               "SUREHAND_SECRET_NAME",
		web + "headers: {Authorization: x}":        "no place for a credential",
		web + "read_only: [get_*]":                 "no pattern",
		web + "recall: {tool: b}":                  "add argument",
		web + "recall: {argument: b}":              "no tool is named",
		web + "\nask: {tools: b__c}":               "unknown tool",

		"name: a\n  url: http://example.com\n  secret: SUREHAND_SECRET_A":          "use https",
		web + "retain: {tool: b, argument: c}\n  read_only: B":                     "is no read",
		web + "retain: {tool: b, argument: c}\n  tools: d":                         "only read from a memory server",
		web + "\ntools: {name: a__b, description: c, url: 'https://example.com/'}": "would pass for",
	} {
		if _, err := ParseRepository("c.yml", []byte("mcp_servers:\n- "+text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %q", text, err, want)
		}
	}
}
