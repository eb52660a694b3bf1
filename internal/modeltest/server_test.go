package modeltest

import (
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"
)

// valid holds the same conversation on each wire.
var valid = map[string]string{
	"/chat/completions": `{"model":"m","stream":true,"tools":[{"function":{"name":"bash","parameters":{}}}],"messages":[
		{"role":"system","content":"rules"},{"role":"user","content":"task"},
		{"role":"assistant","content":"look","tool_calls":[{"id":"a","function":{"name":"bash","arguments":"{}"}}]},
		{"role":"tool","tool_call_id":"a","content":"out"}]}`,
	"/responses": `{"model":"m","stream":true,"instructions":"rules","tools":[{"name":"bash","parameters":{}}],"input":[
		{"role":"user","content":"task"},{"role":"assistant","content":[{"type":"output_text","text":"look"}]},
		{"type":"function_call","call_id":"a","name":"bash","arguments":"{}"},
		{"type":"function_call_output","call_id":"a","output":"out"}]}`,
	"/messages": `{"model":"m","stream":true,"max_tokens":9,"system":"rules","tools":[{"name":"bash","input_schema":{}}],"messages":[
		{"role":"user","content":"task"},
		{"role":"assistant","content":[{"type":"text","text":"look"},{"type":"tool_use","id":"a","name":"bash","input":{}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"out"}]}]}`,
}

func post(t *testing.T, url, body string) (int, string) {
	t.Helper()
	request, err := http.NewRequest(http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Anthropic-Version", "2023-06-01")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(answer)
}

func TestEveryWireGivesTheScriptTheSameRequest(t *testing.T) {
	want := []Message{
		{Role: "user", Text: "task"},
		{Role: "assistant", Text: "look", Calls: []Call{{"bash", "{}"}}},
		{Role: "tool", Text: "out"},
	}
	for path, body := range valid {
		server := NewServer(Steps(Bash("ls"), Say("leftover"), Say("unused")))
		defer server.Close()
		if status, answer := post(t, server.URL+path, body); status != 200 || !strings.Contains(answer, `"over"`) {
			t.Fatalf("%s: %d %s", path, status, answer)
		}
		got := server.Requests()[0]
		if got.System != "rules" || got.Tools[0] != "bash" || got.Bytes != len(body) || !reflect.DeepEqual(got.Messages, want) {
			t.Errorf("%s: %+v", path, got)
		}
		server.RequireKey("key")
		if status, _ := post(t, server.URL+path, body); status != 401 {
			t.Errorf("%s without the key: %d", path, status)
		}
	}
}

func TestRefusesWhatRealServicesRefuse(t *testing.T) {
	server := NewServer(Steps(Say("hi")))
	defer server.Close()
	for _, c := range []struct{ path, old, new, want string }{
		{"/chat/completions", `"tool_call_id":"a"`, `"tool_call_id":"b"`, "answers no open call"},
		{"/chat/completions", `"role":"tool"`, `"role":"user"`, "no result"},
		{"/chat/completions", `"arguments":"{}"`, `"arguments":"{"`, "not a JSON object"},
		{"/chat/completions", `"name":"bash","arguments"`, `"name":"a b","arguments"`, "must match"},
		{"/chat/completions", `,"content":"out"`, ``, "content is required"},
		{"/responses", `,"output":"out"`, ``, "lacks its content"},
		{"/responses", `"model":"m",`, ``, "model is required"},
		{"/messages", `"max_tokens":9,`, ``, "max_tokens"},
		{"/messages", `"look"`, `" "`, "white space"},
		{"/messages", `{"type":"tool_result"`, `{"type":"text","text":"x"},{"type":"tool_result"`, "no result"},
	} {
		status, answer := post(t, server.URL+c.path, strings.Replace(valid[c.path], c.old, c.new, 1))
		if status != 400 || !strings.Contains(answer, c.want) {
			t.Errorf("%s with %s: %d %s", c.path, c.new, status, answer)
		}
	}
	if got := len(server.Requests()); got != 0 {
		t.Errorf("%d refused requests reached the script", got)
	}
}
