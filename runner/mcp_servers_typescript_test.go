//go:build ci

package runner_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const typeScriptServer = `
const { McpServer } = require("@modelcontextprotocol/sdk/server/mcp.js");
const { StdioServerTransport } = require("@modelcontextprotocol/sdk/server/stdio.js");
const { StreamableHTTPServerTransport } = require("@modelcontextprotocol/sdk/server/streamableHttp.js");
const { z } = require("zod");
const server = new McpServer({ name: "notes", version: "1" }), notes = [];
const say = (text) => ({ content: [{ type: "text", text }] });
server.registerTool("addNote", { inputSchema: { note: z.string() } }, ({ note }) => say("note " + notes.push(note)));
server.registerTool("list", {}, () => say("notes: " + notes));
if (process.argv[2] === "stdio") {
  server.connect(new StdioServerTransport());
} else {
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: () => "one" });
  server.connect(transport);
  const web = require("http").createServer((request, response) => transport.handleRequest(request, response));
  web.listen(0, "127.0.0.1", () => console.log(web.address().port));
}`

func TestMCPServersOfTheTypeScriptSDK(t *testing.T) {
	packages := os.Getenv("MCP_PACKAGES")
	if packages == "" {
		t.Fatal("MCP_PACKAGES is not set; run .ci/install, and source .ci/env.sh")
	}
	w := newWorld(t, tree{"../notes.cjs": typeScriptServer})
	node := exec.CommandContext(t.Context(), "node", w.root+"/notes.cjs")
	node.Env, node.Stderr = []string{"NODE_PATH=" + packages}, os.Stderr
	stdout, err := node.StdoutPipe()
	must(t, err)
	must(t, node.Start())
	t.Cleanup(func() { _ = node.Wait() }) // the test's context has killed it
	port, err := bufio.NewReader(stdout).ReadString('\n')
	must(t, err)

	w.write(tree{userConfig: fmt.Sprintf("image: host\nmcp_servers:\n- {name: web, url: %q, read_only: list}\n"+
		"- {name: local, command: [env, %q, node, %q, stdio], read_only: list}\n", "http://127.0.0.1:"+strings.TrimSpace(port), node.Env[0], node.Args[1])})
	w.play(call("web__addnote", `{"note":"a"}`), call("web__list", "{}"), call("local__addnote", `{"note":"b"}`), call("local__list", "{}"))
	equal(t, "the remote effects", len(w.run(0).Effects), 2)
	equal(t, "the results", strings.Join(w.heard("tool"), "|"), "note 1|notes: a|note 1|notes: b")
}
