package config

import (
	"os"
	"reflect"
	"strings"
	"testing"
)

func TestToolsAndAskAreRead(t *testing.T) {
	data, err := os.ReadFile("../../examples/configs/deploy.yml")
	if err != nil {
		t.Fatal(err)
	}
	want := Config{
		Accept: AcceptOne("make test"), Budget: Budget{Legs: 3}, Ask: Ask{Commands: []string{"npm publish", "git push"}, Tools: []string{"deploy"}},
		Tools: []Tool{{
			Name: "deploy", Description: "Deploy a service to staging.", URL: "https://deploy.example.com/services/{service}/deploys",
			Parameters: []Parameter{{Name: "service", Type: "string", Choices: []string{"api", "web"}}, {Name: "replicas", Type: "integer", Optional: true}},
			Headers:    map[string]string{"X-Environment": "staging"}, Secret: "SUREHAND_SECRET_DEPLOY",
			Probe: "https://deploy.example.com/deploys/by-key/{effect_id}",
		}},
	}
	retyped := strings.NewReplacer("\n", "\r\n", "false", "No", "[deploy]", "Deploy", "integer", "Integer").Replace(string(data))
	for _, text := range []string{string(data), retyped} {
		if got, err := ParseRepository("c.yml", []byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestToolAndAskErrors(t *testing.T) {
	const head = "tools:\n- name: a\n  description: b\n"
	const tool = head + "  url: https://example.com\n"
	token := "ghp_" + "k3Jd8Wq0Zr5Tn2Xb7Vc1" + "Lm9Hs4Gf6Py0Ue8A"
	for _, c := range []struct{ text, place, want string }{
		{"budget: {legs: 101}", "1:16", "out of range"},
		{"ask: {class: remote}", "1:7", `did you mean "classes"?`},
		{"ask: {classes: [read, remot]}", "1:23", `did you mean "remote"?`},
		{"ask: {tools: bsh}", "1:14", `did you mean "bash"?`},
		{"ask: {commands: make && make deploy}", "1:17", "list each command apart"},
		{"ask:\n  commands: npm publish, git push", "2:13", "list each command apart"},
		{"ask:\n  commands: |\n    a\n    b", "2:13", "list each command apart"},
		{"tools: {name: baton}", "1:15", "built-in"},
		{"tools: {name: a b}", "1:15", "not a name"},
		{"\ntools:\n- name: a", "3:", "no description"},
		{head, "2:", "not an HTTP address"},
		{tool + tool[7:], "5:9", "two tools"},
		{tool + "  method: pots", "5:11", `unknown method "POTS"`},
		{tool + "  secret: ANTHROPIC_API_KEY", "5:11", "SUREHAND_SECRET_NAME"},
		{tool + "  secret: " + token, "5:11", "SUREHAND_SECRET_NAME"},
		{tool + "  secret_header: X-Key", "5:18", "no secret"},
		{tool + "  headers: {authorization: x}", "5:28", "use secret"},
		{tool + "  headers: {X-A: " + token + "}", "5:18", "use secret"},
		{tool + "  headers: {Idempotency-Key: x}", "5:30", "itself"},
		{tool + `  headers: {X-A: "a\nb"}`, "5:18", "one line"},
		{tool + "  idempotency_key: maybe", "5:20", "true or false"},
		{tool + "  parameters: {n: int}", "5:19", `did you mean "integer"?`},
		{tool + "  parameters: {effect_id: string}", "5:27", "itself"},
		{tool + "  parameters: {n: {type: number, choices: [1]}}", "5:43", "only a string"},
		{tool + "  probe: https://example.com/x", "5:10", "{effect_id}"},
		{tool + "  probe: https://example.com:8443/{effect_id}", "5:10", "another server"},
		{head + "  url: http://example.com\n  secret: SUREHAND_SECRET_A", "4:8", "use https"},
		{head + "  url: https://{h}.example.com\n  parameters: {h: string}", "4:8", "fixed host"},
		{head + "  url: https://example.com{h}\n  parameters: {h: string}", "4:8", "fixed host"},
		{head + "  url: https://example.com/{nam}\n  parameters: {name: string}", "4:8", `did you mean "name"?`},
		{head + "  url: https://example.com/{n}\n  parameters: {n: {optional: true}}", "4:8", "optional"},
		{head + "  url: https://example.com/{n", "4:8", "stray"},
		{head + "  url: https://example.com/é", "4:8", "percent-encode"},
		{head + "  url: https://example.com/?t=" + token, "4:8", "credentials"},
	} {
		_, err := ParseRepository("c.yml", []byte(c.text))
		if err == nil || !strings.HasPrefix(err.Error(), "c.yml:"+c.place) || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), token) {
			t.Errorf("%q: got %v, want %s and %q", c.text, err, c.place, c.want)
		}
	}
	for _, host := range []string{"localhost:8080", "127.0.0.1", "[::1]:80"} {
		if _, err := Parse("c.yml", []byte(head+"  url: http://"+host+"/\n  secret: SUREHAND_SECRET_A")); err != nil {
			t.Error(err)
		}
	}
}

func TestNoLayerLiftsAnAskRule(t *testing.T) {
	lower := Config{Ask: Ask{Classes: []string{"remote"}, Commands: []string{"a"}, Tools: []string{"x"}}, Tools: []Tool{{Name: "x", Secret: "S"}, {Name: "y"}}}
	upper := Config{Ask: Ask{Classes: []string{}, Commands: []string{"b", "a"}}, Tools: []Tool{{Name: "x", URL: "u"}}}
	want := Config{Ask: Ask{Classes: []string{"remote"}, Commands: []string{"a", "b"}, Tools: []string{"x"}}, Tools: []Tool{{Name: "x", URL: "u"}, {Name: "y"}}}
	if got := upper.Over(lower); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}
