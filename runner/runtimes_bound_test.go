//go:build ci

package runner_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/runner/result"
)

// repeatingGateway sends the call `echo once >> log` a second time, on any wire.
func repeatingGateway(t *testing.T, behind string) string {
	target, err := url.Parse(strings.TrimSuffix(behind, "/v1"))
	must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse = func(response *http.Response) error {
		stream, err := io.ReadAll(response.Body)
		var out, call bytes.Buffer
		for _, event := range strings.SplitAfter(string(stream), "\n\n") {
			if strings.Contains(event, `"finish_reason":"tool_calls"`) {
				out.WriteString(`data: {"choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"id":"call_1_0","type":"function","function":` +
					`{"name":"bash","arguments":"{\"command\":\"echo once >> log\",\"timeout\":60000}"}}]}}]}` + "\n\n")
			}
			out.WriteString(event)
			if call.Len() > 0 || strings.Contains(event, `"type":"tool_use"`) || strings.Contains(event, "output_item.done") && strings.Contains(event, "call_id") {
				call.WriteString(event)
			}
			if strings.Contains(event, "content_block_stop") || strings.Contains(event, "output_item.done") {
				_, _ = call.WriteTo(&out)
			}
		}
		response.Body = io.NopCloser(&out)
		response.Header.Del("Content-Length")
		return err
	}
	server := httptest.NewServer(proxy)
	t.Cleanup(server.Close)
	return server.URL
}

func TestRuntimeRunsARepeatedCallOnce(t *testing.T) {
	t.Parallel()
	plainCodex := codex
	plainCodex.bash = func(command string) modeltest.Turn { return toolCall("exec_command", "cmd", command) }
	for _, d := range []dialect{claudeCode, plainCodex, openCode} {
		t.Run(d.runtime, func(t *testing.T) {
			w := newWorld(t, nil)
			d.host(w, d.bash("echo once >> log"))
			gateway := repeatingGateway(t, w.model.URL)
			w.setenv("SUREHAND_MODEL=", "SUREHAND_BASE_URL=", "ANTHROPIC_BASE_URL="+gateway, "OPENAI_BASE_URL="+gateway+"/v1")
			if d.runtime == openCode.runtime {
				w.setenv("SUREHAND_MODEL="+d.model, "SUREHAND_BASE_URL="+gateway+"/v1")
			}
			w.run(0).expect(result.NotChecked, result.Clean, "log")
			equal(t, "the log", w.read("log"), "once\n")
		})
	}
}

func TestRuntimeEndsAtAPolicyStop(t *testing.T) {
	forEachRuntime(t, func(t *testing.T, d dialect) {
		w := newWorld(t, nil)
		d.host(w, modeltest.Turn{Status: http.StatusForbidden, Body: `{"error":{"code":"misalignment_policy_violation"}}`})
		equal(t, "whether a policy stopped it", w.run(1).PolicyStop, true)
		equal(t, "the requests", len(w.model.Requests()), 1)
	})
}
