package allowed

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

const (
	address = `"https://example.com/a"`
	png     = `"data:image/png;base64,iVBORw0KGgo="`
)

var wires = map[string]func([]byte) (Fields, error){"Messages": Messages, "Responses": Responses, "Chat": Chat}

func inMessage(part string) string { return `{"messages":[{"role":"user","content":[` + part + `]}]}` }
func inInput(part string) string   { return `{"input":[{"role":"user","content":[` + part + `]}]}` }
func withTool(tool string) string  { return `{"tools":[` + tool + `]}` }

func TestWhatAProviderWouldFetchOrRunIsRefused(t *testing.T) {
	for wire, bodies := range map[string][]string{
		"Messages": {
			withTool(`{"type":"web_fetch_20250910","name":"web_fetch"}`),
			withTool(`{"type":"code_execution_20250825","name":"code_execution"}`),
			withTool(`{"type":"mcp_toolset","mcp_server_name":"a"}`),
			withTool(`{"type":"not_invented_yet"}`),
			withTool(`{"type":"web_search_20250305","Type":"custom"}`),
			withTool(`{"type":"custom","\u0074ype":"web_search_20250305"}`),
			withTool(`{"type":["web_search_20250305"]}`),
			`{"tools":{"type":"web_search_20250305"}}`,
			inMessage(`{"type":"image","source":{"type":"url","url":` + address + `}}`),
			inMessage(`{"type":"image","source":{"type":"base64","media_type":"image/png","data":` + address + `}}`),
			inMessage(`{"type":"image","source":{"type":"base64","media_type":"image/svg+xml","data":"AAAA"}}`),
			inMessage(`{"type":"document","source":{"type":"file","file_id":"a"}}`),
			inMessage(`{"type":"document","source":{"type":"content","content":[{"type":"image","source":{"type":"url","url":` + address + `}}]}}`),
			inMessage(`{"type":"tool_result","content":[{"type":"document","source":{"type":"url","url":` + address + `}}]}`),
			inMessage(`{"type":"server_tool_use","name":"web_fetch","input":{"url":` + address + `}}`),
			inMessage(`{"type":"container_upload","file_id":"a"}`),
			`{"system":[{"type":"image","source":{"type":"url","url":` + address + `}}]}`,
		},
		"Responses": {
			withTool(`{"type":"web_search"}`),
			withTool(`{"type":"mcp","server_url":` + address + `}`),
			withTool(`{"type":"code_interpreter","container":{"type":"auto"}}`),
			withTool(`{"type":"shell","environment":{"type":"container_auto"}}`),
			withTool(`{"type":"namespace","tools":[{"type":"web_search"}]}`),
			`{"tool_choice":{"type":"web_search_preview"}}`,
			`{"input":[{"type":"additional_tools","tools":[{"type":"web_search"}]}]}`,
			`{"input":[{"type":"tool_search_output","tools":[{"type":"mcp","server_url":` + address + `}]}]}`,
			`{"input":[{"type":"mcp_approval_response","approve":true}]}`,
			`{"input":[{"type":"function_call_output","output":[{"type":"input_image","image_url":` + address + `}]}]}`,
			`{"instructions":[{"role":"user","content":[{"type":"input_image","image_url":` + address + `}]}]}`,
			inInput(`{"type":"input_image","image_url":` + address + `}`),
			inInput(`{"type":"input_image","image_url":{"url":` + address + `}}`),
			inInput(`{"type":"input_image","image_url":"data:image/png;base64,https://example.com"}`),
			inInput(`{"type":"input_file","file_url":` + address + `}`),
			inInput(`{"type":"input_file","file_data":` + address + `}`),
		},
		"Chat": {
			withTool(`{"type":"openrouter:web_fetch"}`),
			withTool(`{"type":"browser_search"}`),
			withTool(`{"url_context":{}}`),
			withTool(`{"type":"function","function":{"name":"web_search"}},{"google_search":{}}`),
			inMessage(`{"type":"image_url","image_url":{"url":` + address + `}}`),
			inMessage(`{"type":"image_url","image_url":` + address + `}`),
			inMessage(`{"type":"file","file":{"file_data":` + address + `}}`),
			inMessage(`{"type":"file","file":{"file_id":` + address + `}}`),
			inMessage(`{"type":"document_url","document_url":` + address + `}`),
			inMessage(`{"type":"video_url","video_url":{"url":` + address + `}}`),
			inMessage(`{"image_url":` + address + `}`),
			`{"messages":[{"role":"user","content":{"type":"image_url","image_url":{"url":` + address + `}}}]}`,
			`null`,
		},
	} {
		for _, body := range bodies {
			if _, err := wires[wire]([]byte(body)); err == nil {
				t.Errorf("%s passes %s", wire, body)
			}
		}
	}
}

func TestAnUnknownFieldIsLeftOut(t *testing.T) {
	for wire, bodies := range map[string][]string{
		"Messages": {
			`{"mcp_servers":[{"url":` + address + `}],"container":` + address + `,"api_base":` + address + `,"metadata":{"callback":` + address + `}}`,
			`{"Tools":[{"type":"web_fetch_20250910","allowed_domains":["example.com"]}]}`,
			inMessage(`{"type":"image","source":{"type":"url","url":` + address + `},"source":{"type":"base64","data":"AAAA","url":` + address + `}}`),
		},
		"Responses": {
			`{"prompt":{"id":"a","variables":{"b":{"type":"input_image","image_url":` + address + `}}},"previous_response_id":"example.com"}`,
			inInput(`{"type":"input_image","image_url":` + address + `,"image_url":` + png + `}`),
			inInput(`{"type":"input_text","text":"a","image_url":` + address + `}`),
		},
		"Chat": {
			`{"plugins":[{"id":"web","search_prompt":` + address + `}],"web_search_options":{"a":` + address + `},"extra_body":{"a":` + address + `}}`,
			`{"messages":[{"role":"user","images":[` + address + `]}]}`,
			withTool(`{"type":"function","function":{"name":"a"},"url_context":{"a":` + address + `}}`),
		},
	} {
		for _, body := range bodies {
			if fields, err := wires[wire]([]byte(body)); err != nil || strings.Contains(string(encode(fields)), "example.com") {
				t.Errorf("%s becomes %s, %v", body, encode(fields), err)
			}
		}
	}
}

func TestAConversationPassesWhole(t *testing.T) {
	// An address in text, in a call's arguments or in a tool's schema is only words. A schema keeps its order.
	const schema = `{"type":"object","properties":{"url":{"default":` + address + `},"a":{"type":"web_search"}}}`
	for wire, body := range map[string]string{
		"Messages": `{"system":"<a>","tools":[{"name":"a","input_schema":` + schema + `}],"thinking":{"type":"adaptive"},"messages":[
			{"role":"assistant","content":[{"type":"thinking","thinking":"","signature":"s"},{"type":"tool_use","id":"1","name":"a","input":{"url":` + address + `}}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"1","cache_control":{"type":"ephemeral"},"content":[{"type":"text","text":` + address + `},
				{"type":"image","source":{"type":"base64","media_type":"image/png","data":"iVBORw0KGgo="}}]}]}]}`,
		"Responses": `{"instructions":"<a>","tools":[{"type":"function","name":"a","parameters":` + schema + `},{"type":"tool_search","execution":"client"}],"tool_choice":"auto","input":[
			{"type":"reasoning","summary":[],"content":null,"encrypted_content":"e"},{"type":"custom_tool_call","call_id":"1","name":"a","input":` + address + `},
			{"type":"custom_tool_call_output","call_id":"1","output":[{"type":"input_image","image_url":` + png + `,"file_id":null}]}]}`,
		"Chat": `{"tools":[{"type":"function","function":{"name":"a","parameters":` + schema + `}}],"messages":[
			{"role":"assistant","content":null,"reasoning_content":"r","tool_calls":[{"type":"function","id":"1","function":{"name":"a","arguments":"{}"},
				"extra_content":{"google":{"thought_signature":"s"}}}]},
			{"role":"user","content":[{"type":"text","text":` + address + `},{"type":"image_url","image_url":{"url":` + png + `}}]}]}`,
	} {
		fields, err := wires[wire]([]byte(body))
		var got, want any
		if err != nil || json.Unmarshal(encode(fields), &got) != nil || json.Unmarshal([]byte(body), &want) != nil ||
			!reflect.DeepEqual(got, want) || !strings.Contains(string(fields["tools"]), schema) {
			t.Errorf("%s gives %s, %v", wire, encode(fields), err)
		}
	}
}
