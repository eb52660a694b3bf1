//go:build ci

package runner_test

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/internal/modeltest"
	"github.com/surehand-dev/surehand/internal/programtest"
	"github.com/surehand-dev/surehand/runner/result"
)

// mcpClient takes a server's address, or the command that starts one. Having listed the tools, the official client
// itself holds each structured result to the output schema.
const mcpClient = `
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { StreamableHTTPClientTransport } = require("@modelcontextprotocol/sdk/client/streamableHttp.js");
const { existsSync, writeFileSync } = require("node:fs");
const { setTimeout: sleep } = require("node:timers/promises");
const [command, ...args] = process.argv.slice(2);

(async () => {
  const client = new Client({ name: "test", version: "1" });
  const headers = { Authorization: "Bearer " + process.env.SUREHAND_SERVE_KEY };
  await client.connect(command.startsWith("http:")
    ? new StreamableHTTPClientTransport(new URL(command), { requestInit: { headers } })
    : new StdioClientTransport({ command, args, env: process.env }));
  const call = (fields, options) =>
    client.callTool({ name: "orchestrate", arguments: { schema: "request/v1", ...fields } }, undefined, options);
  const seen = { tools: (await client.listTools()).tools, progress: [] };
  const onprogress = (note) => seen.progress.push(note.message);
  const held = async (name) => { while (!existsSync("../" + name)) await sleep(5); };

  seen.outside = await call({ task: "t", workspace: ".." });
  seen.unknown = await call({ task: "t", workspace: ".", base_url: "https://example.com" });
  seen.asked = await call({ task: "What is this?", workspace: ".", ask: true });

  const request = { task: "Make the answer 42.", workspace: ".", accept: "grep -q 42 answer.txt", idempotency_key: "one" };
  const abort = new AbortController();
  const first = call(request, { signal: abort.signal, onprogress }).catch(() => {});
  await held("thinking");
  abort.abort();
  await first;
  seen.cancelled = await call(request);
  writeFileSync("../released", "");
  seen.resumed = await call({ resume: seen.cancelled.structuredContent.task });

  call({ task: "Think for ever.", workspace: "." }).catch(() => {});
  await held("for-ever");
  await client.close();
  console.log(JSON.stringify(seen));
})();
`

type toolAnswer struct {
	IsError           bool
	Content           []struct{ Text string }
	StructuredContent json.RawMessage
}

func (a toolAnswer) result(t *testing.T) *execution {
	t.Helper()
	if a.IsError {
		t.Fatal(a.Content)
	}
	structured, err := result.Decode(a.StructuredContent)
	must(t, err)
	text, err := result.Decode([]byte(a.Content[0].Text))
	must(t, err)
	equal(t, "the text", string(text.JSON()), string(structured.JSON()))
	return &execution{t: t, Result: structured}
}

func TestServeToTheOfficialMCPClient(t *testing.T) {
	for _, transport := range []string{"stdio", "http"} {
		t.Run(transport, func(t *testing.T) {
			w := newWorld(t, tree{"../client.cjs": mcpClient})
			w.script(func(r modeltest.Request) modeltest.Turn {
				switch opening := r.Messages[0].Text; {
				case strings.Contains(opening, "What is this?"):
					return modeltest.Say("It is a project (README.md:1).")
				case strings.Contains(opening, "for ever"):
					w.write(tree{"../for-ever": ""})
					<-t.Context().Done()
				case len(r.Messages) == 1:
					return modeltest.Bash("echo 42 >> answer.txt")
				case !w.exists("../released"):
					w.write(tree{"../thinking": ""})
					<-t.Context().Done()
				}
				return modeltest.Say("Done.")
			})
			var s *served
			server := []string{programtest.Path(t), "mcp", "--root", w.repo}
			if transport == "http" {
				s = w.serve()
				server = []string{s.url + "/v1/mcp"}
			}
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			var log liveOutput
			node := exec.CommandContext(ctx, "node", append([]string{filepath.Join(w.root, "client.cjs")}, server...)...)
			node.Dir, node.Env, node.Stderr = w.repo, append(w.env, "NODE_PATH="+os.Getenv("MCP_PACKAGES")), &log
			output, err := node.Output()
			if err != nil {
				t.Fatalf("node, with the MCP_PACKAGES of .ci/env.sh: %v\n%s", err, &log)
			}
			var seen struct {
				Tools []struct {
					Name                      string
					InputSchema, OutputSchema struct{ Title string }
				}
				Progress                                    []string
				Outside, Unknown, Asked, Cancelled, Resumed toolAnswer
			}
			must(t, json.Unmarshal(output, &seen))

			tool := seen.Tools[0]
			equal(t, "the tool", tool.Name+" "+tool.InputSchema.Title+" "+tool.OutputSchema.Title, "orchestrate request/v1 result/v1")
			equal(t, "both refusals being errors", seen.Outside.IsError && seen.Unknown.IsError, true)
			contains(t, seen.Outside.Content[0].Text, "outside this server's roots")
			contains(t, seen.Unknown.Content[0].Text, `unknown field "base_url"`)
			equal(t, "asked", seen.Asked.result(t).expect(result.NotChecked, result.Clean).Asked, true)
			contains(t, strings.Join(seen.Progress, "\n"), "Task "+seen.Cancelled.result(t).Task)
			seen.Cancelled.result(t).expect(result.NotChecked, result.Killed, "answer.txt")
			seen.Resumed.result(t).expect(result.Pass, result.Clean, "answer.txt")
			equal(t, "answer.txt", w.read("answer.txt"), "42\n")

			// The end of standard input stops the last task. Over HTTP, a lost connection is no cancellation.
			if s == nil {
				equal(t, "the number of legs that were stopped", strings.Count(log.String(), "ended killed"), 2)
			} else {
				contains(t, w.start("status").wait(0).stdout.String(), "running (process")
				s.terminate()
			}
		})
	}
}
